//! The file and its tables, which `schema.sql` explains. Nothing here describes or fits.

pub mod blob;
pub mod entries;
pub mod file;
pub mod format1;
pub mod header;
pub mod lock;
pub mod origin;
pub mod sql;
pub mod table;
