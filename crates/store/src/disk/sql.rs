//! Running statements, each prepared once for a connection.

use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row};

use crate::error::{Cause, Result};

/// Calls `read` on each row of a query.
pub(crate) fn select<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?
        .query_and_then(params, read)?
        .collect()
}

/// The first column of the first row of a query that always has one.
pub(crate) fn value<T: FromSql>(db: &Connection, sql: &str) -> Result<T> {
    Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
}

pub(crate) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

/// A column's bytes, without a copy.
pub(crate) fn bytes<'a>(row: &'a Row, column: usize) -> Result<&'a [u8]> {
    row.get_ref(column)?.as_blob().map_err(Cause::unreadable)
}
