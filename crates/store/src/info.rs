//! What a library holds, and whether it is whole.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde::Serialize;

use crate::disk::origin::Origin;
use crate::disk::table::{FEATURES, MESHES, MODEL, NEIGHBORS, ORIGINALS, VECTORS};
use crate::disk::{blob, entries, sql};
use crate::error::{Cause, Result};
use crate::state::State;
use crate::{Error, Library, Shard};

/// A summary of a library.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The format version.
    pub format: u32,
    /// The number of shapes.
    pub shapes: usize,
    /// The number of shapes in each class.
    pub classes: BTreeMap<String, usize>,
    /// The number of shapes from each folder. The others came from memory.
    pub folders: BTreeMap<String, usize>,
    /// The recipe's name.
    pub recipe: String,
    /// The model's identity, once its metric is fitted.
    pub model: Option<String>,
    /// Whether the model came from elsewhere, and so is not fitted again unasked.
    pub fixed: bool,
    /// How many values a vector has.
    pub dimensions: usize,
    /// How many shapes were added, changed or removed since the model was fitted.
    pub changes: usize,
    /// The part of each folder that it takes, if not all.
    pub shard: Option<Shard>,
    /// False while a folder is being indexed, and if that was cut short.
    pub finished: bool,
    /// Whether an earlier release described its shapes, so that it awaits [`Library::upgrade`].
    pub outdated: bool,
    /// How many shapes were last described from their stored, simplified meshes.
    pub simplified: usize,
}

fn counts(db: &Connection, sql: &str) -> Result<BTreeMap<String, usize>> {
    let rows = sql::select(db, sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.into_iter().collect())
}

impl State {
    fn info(&self) -> Result<Info> {
        let (db, header) = (&self.db, &self.header);
        let model = self.usable_model()?.filter(|model| model.is_fitted());
        let first = VECTORS.find(db, 0)?.unwrap_or_default();
        Ok(Info {
            format: header.format,
            shapes: self.count()?,
            classes: counts(
                db,
                "SELECT label, count(*) FROM shapes WHERE label NOT NULL GROUP BY 1",
            )?,
            folders: counts(db, "SELECT folder, count(*) FROM files GROUP BY 1")?,
            recipe: header.recipe()?.name,
            model: model.map(|model| model.id().to_string()),
            fixed: header.fixed,
            dimensions: blob::floats(&first).len(),
            changes: header.changes,
            shard: header.shard,
            finished: header.finished,
            outdated: self.is_outdated()?,
            simplified: self.simplified()?.len(),
        })
    }

    fn check(&self) -> Result<()> {
        let db = &self.db;
        let verdict: String = sql::value(db, "PRAGMA integrity_check(1)")?;
        if verdict != "ok" {
            return Err(Cause::unreadable(verdict.replace('\n', " ")));
        }
        // The model may have been loaded before the damage.
        MODEL.scan(db, |_| ())?;
        if self.header.is_format_1() {
            self.check_format_1()?;
        }
        if self.usable_model()?.is_some() {
            self.graph()?;
        }
        let count = entries::all(db)?.len();
        for table in [VECTORS, NEIGHBORS, FEATURES, MESHES] {
            if table.scan(db, |_| ())?.len() != count {
                return Err(table.damage());
            }
        }
        ORIGINALS.scan(db, |_| ())?;
        Origin::all(db, &self.header)?;
        self.own_vectors()?;
        self.simplified()?;
        Ok(())
    }
}

impl Library {
    /// A summary.
    pub fn info(&self) -> Result<Info, Error> {
        self.read(State::info)
    }

    /// Reads the whole file and fails on any damage. Other calls check only what they read.
    pub fn check(&self) -> Result<(), Error> {
        self.read(State::check)
    }
}
