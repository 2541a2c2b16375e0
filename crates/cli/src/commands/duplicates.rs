use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use isoshape::matching::Relation;
use isoshape::store::Library;
use isoshape::{DuplicateGroup, Relative};

use crate::arguments::ToleranceOption;
use crate::console::{Console, plain};
use crate::destination::Destination;
use crate::report::duplicates as report;
use crate::table::{scale_ratio, significant};
use crate::upgrade::open_upgraded;

/// List the groups of shapes that are one surface, size and hand, with their relatives
#[derive(clap::Args)]
pub struct Args {
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    #[command(flatten)]
    tolerance: ToleranceOption,
    /// Also write the groups and their relatives as pictures
    #[arg(long, value_name = "R.html")]
    report: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let report =
            Destination::optional(self.report.as_deref(), &["html", "htm"], &[&self.library])?;
        let library = open_upgraded(&self.library, console)?;
        let groups = library.duplicate_groups(self.tolerance.get())?;
        for group in &groups {
            let ids = group.ids.iter().map(|id| plain(id) + "\n");
            let lines: String = ids.chain(group.related.iter().map(line)).collect();
            console.result(group, lines)?;
        }
        let count = groups.iter().filter(|group| group.ids.len() > 1).count();
        console.note(format_args!("groups of duplicates: {count}"));
        let mut related = groups.iter().flat_map(|group| &group.related);
        if related.any(|relative| relative.relation == Relation::Unverified) {
            console.warn(
                "some shapes are unverified, because their files are gone or have changed; \
                 `isoshape index` their folder again",
            );
        }
        if let Some(report) = report {
            report.write(self.html(library, &groups, count)?)?;
            console.note(format_args!("wrote {}", report.path().display()));
        }
        Ok(())
    }

    fn html(&self, library: Library, groups: &[DuplicateGroup], count: usize) -> Result<String> {
        let name = self.library.file_name().unwrap_or_default().display();
        let summary = format!("Groups of duplicates in {name}: {count}.");
        let (given, library) = (library.given_meshes()?, Mutex::new(library));
        // The stored mesh is too coarse to show an engraving.
        let mesh = |id: &str| match given.mesh(id) {
            Ok(mesh) => Some(mesh.into_owned()),
            Err(_) => library.lock().ok()?.mesh(id).ok(),
        };
        report::html(&summary, groups, mesh)
    }
}

/// It is indented and starts with the relation, so that nobody takes it for a duplicate.
fn line(relative: &Relative) -> String {
    let (id, ratio) = (plain(&relative.id), scale_ratio(relative.scale_ratio));
    let deviation = match relative.deviation {
        Some(deviation) => format!("; deviation {}", significant(deviation, 3)),
        None => String::new(),
    };
    format!(
        "    {}: {id}  (scale {ratio}{deviation})\n",
        relative.relation
    )
}
