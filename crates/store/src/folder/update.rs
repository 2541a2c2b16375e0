//! Bringing a library up to date with a folder.

use std::collections::BTreeSet;

use isoshape_numerics::natural_order;
use isoshape_pipeline::{self as pipeline, Collection, Model, Vectors};

use super::plan::{File, Plan};
use crate::change::add::Outcome;
use crate::change::record::Record;
use crate::disk::entries;
use crate::error::{Cause, Result};
use crate::state::State;
use crate::{Changes, Error, Folder, Library, ModelSource};

impl Folder {
    fn describe(&self, model: &Model, file: &File) -> Result<Record, pipeline::Error> {
        let origin = self.origin(file.file, None)?;
        let mesh = isoshape_mesh_io::read(&file.file.path)?;
        let mut record = Record::describe(model, &mesh, &Vectors::new())?;
        record.label = file.label.map(String::from);
        record.origin = Some(origin);
        Ok(record)
    }
}

impl State {
    fn update(&mut self, folder: &Folder, source: Option<ModelSource>) -> Result<Changes> {
        let again = match source {
            Some(source) => self.set_model_source(source, Some(folder))?,
            None => self.upgrade_as_writer(Some(folder))?,
        };
        // A model that does not load is reported even if there is nothing to do.
        self.model_if_any()?;
        let plan = Plan::new(self, folder)?;
        self.begin(&plan)?;
        let mut changes = self.describe_files(folder, &plan)?;
        changes.unchanged = plan.unchanged;
        changes.relabeled = plan.labels.len();
        changes.gone = plan.gone;
        changes.skipped.extend(plan.skipped);
        changes.skipped.sort_by(|a, b| natural_order(&a.id, &b.id));
        if folder.prunes && !changes.gone.is_empty() {
            self.prune(folder, &changes.gone)?;
            changes.removed = changes.gone.len();
        }
        changes.refitted = self.refit_if_due()?;
        if !self.header.finished {
            self.commit(|state| {
                state.header.finished = true;
                Ok(())
            })?;
        }
        changes.described = again.described;
        if !again.simplified.is_empty() {
            changes.simplified = self.simplified()?;
        }
        Ok(changes)
    }

    /// Marks the run as unfinished, and writes what needs no describing.
    fn begin(&mut self, plan: &Plan) -> Result<()> {
        if plan.origins.is_empty() && plan.labels.is_empty() && plan.work.is_empty() {
            return Ok(());
        }
        self.commit(|state| {
            state.header.finished = false;
            // New labels are always learned from at once.
            if !plan.labels.is_empty() {
                state.header.ask_for_fit();
            }
            // The metric and the codebooks were fitted to the meshes that stood in.
            if !plan.mending.is_empty() {
                state.header.ask_for_fit();
                state.header.sampled = 0;
            }
            for (&position, origin) in &plan.origins {
                origin.put(&state.db, position)?;
            }
            for (&position, &label) in &plan.labels {
                entries::put_label(&state.db, position, label)?;
            }
            Ok(())
        })
    }

    fn describe_files(&mut self, folder: &Folder, plan: &Plan) -> Result<Changes> {
        if plan.work.is_empty() {
            return Ok(Changes::default());
        }
        let mut shapes = Collection::new();
        for file in &plan.work {
            shapes.insert_file(&file.id, &file.file.path);
        }
        self.start(shapes)?;
        let added = self.add(plan.work.iter(), |model, file| Outcome {
            id: file.id.clone(),
            record: folder.describe(model, file),
        })?;
        let mut changes = added.changes;
        changes.mended = plan.mending.len();
        for failure in &added.failures {
            let mut skipped = failure.skipped();
            if plan.replacing.contains(&failure.id) {
                skipped.cause += "; the library keeps the shape that it had";
            }
            if plan.mending.contains(&failure.id) {
                changes.mended -= 1;
            }
            changes.skipped.push(skipped);
        }
        changes.replaced -= changes.mended;
        Ok(changes)
    }

    fn prune(&mut self, folder: &Folder, gone: &[String]) -> Result<()> {
        if folder.is_empty() {
            return Err(Cause::EmptyFolder(folder.root.clone()));
        }
        self.remove(&BTreeSet::from_iter(gone.iter().map(String::as_str)))
    }
}

impl Library {
    /// Describes the folder's new and changed files, in parallel, and reports those that are gone.
    /// It also mends shapes that were described from their stored meshes, if their files are here.
    ///
    /// It saves as it goes. Cut short and run again, it ends as an unbroken run would. Shapes from
    /// memory or from another folder are never replaced, and never count as gone.
    pub fn update(&mut self, folder: &Folder) -> Result<Changes, Error> {
        self.with(|state| state.write(|state| state.update(folder, None)))
    }

    /// [`set_model_source`](Self::set_model_source) and then [`update`](Self::update), as one job.
    /// If the folder has moved, a new recipe then finds the files at once.
    pub fn update_with(
        &mut self,
        folder: &Folder,
        source: impl Into<ModelSource>,
    ) -> Result<Changes, Error> {
        self.with(|state| state.write(|state| state.update(folder, Some(source.into()))))
    }
}
