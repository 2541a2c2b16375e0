//! The table `files`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use super::header::Header;
use super::table::FILES;
use super::{blob, entries, sql};
use crate::error::Result;

/// The file that a shape came from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Origin {
    pub folder: String,
    pub name: String,
    pub stamp: Option<String>,
    pub digest: [u8; 32],
    /// The packed path, if `folder` and `name` cannot spell it.
    pub raw_path: Option<Vec<u8>>,
}

impl Origin {
    /// What `raw_path` is for the file at `path`.
    pub fn raw_path(path: &Path) -> Option<Vec<u8>> {
        let is_text = path.to_str().is_some();
        (!is_text).then(|| blob::pack(&path.as_os_str()))
    }

    pub fn path(&self) -> PathBuf {
        // A raw path from another operating system does not unpack, and names no file here anyway.
        match self.raw_path.as_deref().map(blob::unpack::<OsString>) {
            Some(Ok(path)) => path.into(),
            _ => Path::new(&self.folder).join(&self.name),
        }
    }

    /// Makes it the origin of the shape at `position`, which must have its entry.
    pub fn put(&self, db: &Connection, position: usize) -> Result<()> {
        let checksum = self.checksum(&entries::get(db, position)?.id);
        let values = params![
            position,
            self.folder,
            self.name,
            self.stamp,
            self.digest,
            self.raw_path,
            checksum
        ];
        sql::execute(db, "REPLACE INTO files VALUES (?,?,?,?,?,?,?)", values)
    }

    /// One for each position; a shape from memory has none.
    pub fn all(db: &Connection, header: &Header) -> Result<Vec<Option<Self>>> {
        let mut all = vec![None; entries::count(db)?];
        let sql = "SELECT files.*, id FROM files LEFT JOIN shapes USING (position)";
        sql::select(db, sql, [], |row| {
            let id: String = row.get("id")?;
            let mut origin = Self {
                folder: row.get(1)?,
                name: row.get(2)?,
                stamp: row.get(3)?,
                digest: row.get(4)?,
                raw_path: None,
            };
            // Format 1 has no checksum here, but an id is always a prefix and the name.
            let is_sound = if header.is_format_1() {
                id.ends_with(&origin.name)
            } else {
                origin.raw_path = row.get(5)?;
                origin.checksum(&id) == row.get::<_, u32>(6)?
            };
            match all.get_mut(row.get::<_, usize>(0)?) {
                Some(place) if is_sound => *place = Some(origin),
                _ => return Err(FILES.damage()),
            }
            Ok(())
        })?;
        Ok(all)
    }

    fn checksum(&self, id: &str) -> u32 {
        blob::checksum(&(
            id,
            &self.folder,
            &self.name,
            &self.stamp,
            self.digest,
            &self.raw_path,
        ))
    }
}
