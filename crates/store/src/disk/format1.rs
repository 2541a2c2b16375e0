//! What a library of format 1 lacks. It is read as it is, and converted by its first change.

use isoshape_pipeline::backend::Features;
use isoshape_pipeline::{Encoding, Recipe, Vectors, ViewSource};
use rusqlite::Connection;

use super::header::Header;
use super::origin::Origin;
use super::table::{FEATURES, OWN_VECTORS};
use super::{blob, entries, file};
use crate::FORMAT;
use crate::error::Result;

/// Gives the tables today's format, within a transaction that then writes the header.
pub(crate) fn convert(db: &Connection, header: &mut Header) -> Result<()> {
    let (origins, own_vectors) = (Origin::all(db, header)?, own_vectors(db, header)?);
    db.execute_batch("DROP TABLE library; DROP TABLE files")?;
    db.execute_batch("ALTER TABLE shapes ADD COLUMN moments BLOB")?;
    file::make_tables(db)?;
    header.format = FORMAT;
    for (position, (origin, vectors)) in origins.iter().zip(&own_vectors).enumerate() {
        if let Some(origin) = origin {
            origin.put(db, position)?;
        }
        OWN_VECTORS.set(db, position, blob::pack_vectors(vectors).as_deref())?;
    }
    Ok(())
}

/// The caller's own vectors of each shape, which format 1 kept only as features.
pub(crate) fn own_vectors(db: &Connection, header: &Header) -> Result<Vec<Vectors>> {
    let mut all = vec![Vectors::new(); entries::count(db)?];
    let recipe = header.recipe()?;
    let mut sources = recipe.views.iter().map(|view| &view.descriptor);
    if sources.any(|source| matches!(source, ViewSource::Vectors { .. })) {
        for (position, vectors) in all.iter_mut().enumerate() {
            *vectors = decode(&recipe, &FEATURES.features(db, position)?);
        }
    }
    Ok(all)
}

fn decode(recipe: &Recipe, features: &Features) -> Vectors {
    let mut vectors = Vectors::new();
    for (view, values) in recipe.views.iter().zip(&features.views) {
        let ViewSource::Vectors { name } = &view.descriptor else {
            continue;
        };
        // The mean of one row is that row, and each of its quantiles repeats a value of it. What
        // went through a codebook cannot be recovered.
        let repeats = match view.encoding {
            Encoding::Mean => 1,
            Encoding::Quantiles { count } => count.max(1),
            _ => continue,
        };
        vectors.insert(
            name.clone(),
            values.iter().copied().step_by(repeats).collect(),
        );
    }
    vectors
}
