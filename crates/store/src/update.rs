//! Bringing a library up to date with a folder.

use std::collections::BTreeSet;

use isoshape_numerics::natural_order;
use isoshape_pipeline::{self as pipeline, Collection, Model, Vectors};

use crate::error::{Cause, Result};
use crate::plan::{File, Plan};
use crate::rows;
use crate::state::State;
use crate::write::{Record, skipped};
use crate::{Changes, Error, Folder, Library};

impl Folder {
    fn describe(&self, model: &Model, it: &File) -> Result<Record, pipeline::Error> {
        let origin = self.origin(it.file, None)?;
        let mesh = isoshape_mesh_io::read(&it.file.path)?;
        let mut record = Record::describe(model, &it.id, &mesh, &Vectors::new())?;
        (record.label, record.origin) = (it.label.map(String::from), Some(origin));
        Ok(record)
    }
}

impl State {
    fn update(&mut self, folder: &Folder) -> Result<Changes> {
        self.model_if_any()?;
        let plan = Plan::new(self, folder)?;
        self.begin(&plan)?;
        let mut changes = Changes {
            unchanged: plan.unchanged,
            relabeled: plan.labels.len(),
            gone: plan.gone,
            skipped: plan.skipped,
            ..Changes::default()
        };
        if !plan.work.is_empty() {
            let mut shapes = Collection::new();
            (plan.work.iter()).for_each(|it| shapes.insert_file(&it.id, &it.file.path));
            self.start(shapes)?;
            let describe = |model: &Model, it: &File| (it.id.clone(), folder.describe(model, it));
            for mut failure in skipped(self.add(plan.work.iter(), describe, &mut changes)?) {
                if plan.replacing.contains(&failure.id) {
                    failure.cause += "; the library keeps the shape that it had";
                }
                changes.skipped.push(failure);
            }
        }
        if folder.prunes && !changes.gone.is_empty() {
            self.prune(folder, &changes.gone)?;
            changes.removed = changes.gone.len();
        }
        changes.refitted = self.refit_if_due()?;
        if !self.header.finished {
            self.header.finished = true;
            self.commit(|_| Ok(()))?;
        }
        changes.skipped.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(changes)
    }

    /// Marks the run as unfinished, and writes what needs no describing.
    fn begin(&mut self, plan: &Plan) -> Result<()> {
        if plan.origins.is_empty() && plan.labels.is_empty() && plan.work.is_empty() {
            return Ok(());
        }
        self.commit(|Self { db, header, .. }| {
            header.finished = false;
            if !plan.labels.is_empty() {
                // New labels are always learned from at once.
                header.changes = header.changes.max(header.fitted).max(1);
            }
            (plan.origins.iter()).try_for_each(|(at, origin)| origin.put(db, *at))?;
            (plan.labels.iter()).try_for_each(|&(at, label)| rows::put_label(db, at, label))
        })
    }

    fn prune(&mut self, folder: &Folder, gone: &[String]) -> Result<()> {
        if folder.is_empty() {
            return Err(Cause::Mismatch(format!(
                "{} has no meshes, so nothing was pruned: check that it is mounted, or use `remove`",
                folder.root
            )));
        }
        self.remove(&BTreeSet::from_iter(gone.iter().map(String::as_str)))
    }
}

impl Library {
    /// Describes the folder's new and changed files, in parallel, and reports those that are gone.
    ///
    /// It saves as it goes. Cut short and run again, it ends as an unbroken run would. Shapes from
    /// memory or from another folder are never replaced, and never count as gone.
    pub fn update(&mut self, folder: &Folder) -> Result<Changes, Error> {
        self.write(|state| state.update(folder))
    }
}
