//! Errors in words. The libraries say what went wrong, and this adds what to type next.

use isoshape::store::Cause;
use isoshape::{Error, ViewProblem};

/// An error, its sources and any advice, on one line.
pub fn explain(error: &anyhow::Error) -> String {
    let mut text = error.to_string();
    // Many errors already quote their source.
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    let advice = error.chain().find_map(|cause| {
        let of_library = cause.downcast_ref().and_then(for_library);
        of_library.or_else(|| cause.downcast_ref().and_then(for_pipeline))
    });
    match advice {
        Some(advice) => format!("{text}; {advice}"),
        None => text,
    }
}

const ONLY_FROM_A_PROGRAM: &str =
    "only a program can supply that, but `isoshape query --id` works without it";

fn for_library(cause: &Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::Missing => "make one with `isoshape index`",
        Cause::Empty => "add a folder with `isoshape index` first",
        Cause::Outdated => "`isoshape refit` describes its shapes again",
        Cause::EmptyFolder(_) => "if it is meant to be empty, use `isoshape remove`",
        Cause::UnlikePart(_) => "index all parts with one `--model`",
        Cause::Shape { cause, .. } => {
            for_pipeline(cause).unwrap_or("`isoshape remove` takes that shape out")
        }
        _ => return None,
    })
}

fn for_pipeline(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::UnknownId(_) => "`isoshape info --list` shows the ids",
        Error::TooManyShapes(_) => "use `isoshape index` and `isoshape query`",
        Error::View {
            problem: ViewProblem::NotAttached | ViewProblem::NoVector,
            ..
        } => ONLY_FROM_A_PROGRAM,
        _ => return None,
    })
}
