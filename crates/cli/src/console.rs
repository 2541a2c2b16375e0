//! Results on standard output; progress, warnings and errors on standard error; the exit status.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use isoshape::Progress;
use serde::Serialize;

use crate::advice::explain;

/// All that a command says goes through here, so that none of it tears the progress bar.
pub struct Console {
    json: bool,
    bar: ProgressBar,
    skipped: AtomicUsize,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            bar: ProgressBar::no_length().with_style(style("")),
            skipped: AtomicUsize::new(0),
        }
    }

    /// Prints a result: `record` with `--json`, or else `text`.
    pub fn result(&self, record: &impl Serialize, text: impl Display) -> Result<()> {
        self.record(record)?;
        self.text(text)
    }

    /// Prints one line of JSON, if `--json` was given.
    pub fn record(&self, record: &impl Serialize) -> Result<()> {
        if self.json {
            self.print(serde_json::to_string(record)?)?;
        }
        Ok(())
    }

    /// Prints lines for people, unless `--json` was given.
    pub fn text(&self, text: impl Display) -> Result<()> {
        if !self.json {
            self.print(plain_lines(text))?;
        }
        Ok(())
    }

    fn print(&self, text: String) -> Result<()> {
        match self.bar.suspend(|| writeln!(std::io::stdout(), "{text}")) {
            // The reader has seen enough, but the files that were asked for are still due.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("writing to standard output"),
        }
    }

    /// Says on standard error what was assumed or written.
    pub fn note(&self, message: impl Display) {
        self.complain(plain(message));
    }

    /// Says how many tiny loose pieces were left out, if any were.
    pub fn specks(&self, count: usize) {
        if count > 0 {
            self.note(format_args!(
                "dropped specks: {count}; `inspect` shows which meshes have them"
            ));
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.note(format_args!("warning: {message}"));
    }

    /// Names what was left out, each as `file: cause`. The exit status becomes 3.
    pub fn skip(&self, skipped: impl IntoIterator<Item: Display>) {
        for item in skipped {
            self.skipped.fetch_add(1, Ordering::Relaxed);
            self.note(format_args!("skipped {item}"));
        }
    }

    fn complain(&self, text: String) {
        // If standard error is closed, there is nobody left to tell.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{text}"));
    }

    /// Moves the progress bar, which shows only on a terminal and only while a stage lasts.
    pub fn progress(&self, stage: &str, done: usize, total: usize) {
        show(&self.bar, stage, done, total);
    }

    /// The progress bar as a callback for the library.
    pub fn callback(&self) -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static {
        let bar = self.bar.clone();
        move |progress| {
            let stage = progress.stage.to_string();
            show(&bar, &stage, progress.done, progress.total);
            ControlFlow::Continue(())
        }
    }

    /// Reports how the command ended. A [`clap::Error`] counts as wrong usage.
    pub fn finish(&self, outcome: Result<()>) -> ExitCode {
        self.bar.finish_and_clear();
        match outcome {
            Ok(()) if self.skipped.load(Ordering::Relaxed) > 0 => ExitCode::from(3),
            Ok(()) => ExitCode::SUCCESS,
            Err(error) if error.is::<clap::Error>() => {
                self.complain(plain_lines(error));
                ExitCode::from(2)
            }
            Err(error) => {
                self.complain(plain_lines(format_args!("error: {}", explain(&error))));
                ExitCode::FAILURE
            }
        }
    }
}

/// Wrong usage that the argument parser cannot see.
pub fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).into()
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .expect("the template is valid")
        .progress_chars("=> ")
}

fn show(bar: &ProgressBar, stage: &str, done: usize, total: usize) {
    if done >= total {
        bar.set_style(style(""));
        bar.force_draw();
    } else if done == 0 {
        bar.reset();
        bar.set_length(total as u64);
        bar.set_style(style("{msg:>10} [{bar:30}] {pos}/{len}, {eta} left"));
        bar.set_message(stage.to_owned());
    } else {
        bar.set_position(done as u64);
    }
}

/// One line of text in which nothing can move the cursor or turn the writing around.
pub fn plain(text: impl Display) -> String {
    let mut safe = String::new();
    for c in text.to_string().chars() {
        let steers = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if c.is_control() || steers {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

fn plain_lines(text: impl Display) -> String {
    let lines: Vec<_> = text.to_string().split('\n').map(plain).collect();
    lines.join("\n")
}
