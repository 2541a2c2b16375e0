//! The table `library`.

use isoshape_pipeline::Recipe;
use isoshape_pipeline::backend::{self, Versions};
use rusqlite::{Connection, Row, params};

use super::{blob, file, sql};
use crate::error::{Cause, Damage, Result};
use crate::{FORMAT, Shard};

/// The one row of the table, which `schema.sql` explains, and the file's format.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Header {
    pub format: u32,
    pub generation: u64,
    pub recipe: String,
    pub fitted: usize,
    pub sampled: usize,
    pub changes: usize,
    pub fixed: bool,
    pub finished: bool,
    pub shard: Option<Shard>,
    pub versions: Versions,
}

impl Header {
    /// That of a new library.
    pub fn new(recipe: &Recipe) -> Self {
        Self {
            format: FORMAT,
            generation: 0,
            recipe: recipe.to_toml(),
            fitted: 0,
            sampled: 0,
            changes: 0,
            fixed: false,
            finished: true,
            shard: None,
            versions: Versions::CURRENT,
        }
    }

    pub fn read(db: &Connection) -> Result<Self> {
        let format = file::format(db)?;
        let mut rows = sql::select(db, "SELECT * FROM library", [], |row| {
            Self::of_row(row, format)
        })?;
        rows.pop().ok_or_else(Self::damage)
    }

    fn of_row(row: &Row, format: u32) -> Result<Self> {
        let shard = row.get::<_, Option<String>>(7)?.map(|text| text.parse());
        let mut header = Self {
            format,
            generation: row.get(0)?,
            recipe: row.get(1)?,
            fitted: row.get(2)?,
            sampled: row.get(3)?,
            changes: row.get(4)?,
            fixed: row.get(5)?,
            finished: row.get(6)?,
            shard: shard.transpose().map_err(Cause::unreadable)?,
            versions: Versions::FORMAT_1,
        };
        if header.is_format_1() {
            return Ok(header);
        }
        header.versions = Versions {
            preparation: row.get(8)?,
            fingerprint: row.get(9)?,
        };
        if header.checksum() != row.get::<_, u32>(10)? {
            return Err(Self::damage());
        }
        Ok(header)
    }

    pub fn write(&self, db: &Connection) -> Result<()> {
        let values = params![
            self.generation,
            self.recipe,
            self.fitted,
            self.sampled,
            self.changes,
            self.fixed,
            self.finished,
            self.shard.map(|shard| shard.to_string()),
            self.versions.preparation,
            self.versions.fingerprint,
            self.checksum(),
        ];
        sql::execute(db, "DELETE FROM library", [])?;
        sql::execute(
            db,
            "INSERT INTO library VALUES (?,?,?,?,?,?,?,?,?,?,?)",
            values,
        )
    }

    fn checksum(&self) -> u32 {
        blob::checksum(&(
            self.generation,
            &self.recipe,
            [self.fitted, self.sampled, self.changes],
            [self.fixed, self.finished],
            self.shard,
            [self.versions.preparation, self.versions.fingerprint],
        ))
    }

    pub fn damage() -> Cause {
        Damage::Row("library").into()
    }

    pub fn is_format_1(&self) -> bool {
        self.format == 1
    }

    pub fn recipe(&self) -> Result<Recipe> {
        Ok(backend::stored_recipe(&self.recipe)?)
    }

    /// Has the model fitted at the next chance, however little else changes.
    pub fn ask_for_fit(&mut self) {
        self.changes = self.changes.max(self.fitted).max(1);
    }
}
