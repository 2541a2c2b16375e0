//! Joining libraries that have one model.

use std::collections::BTreeSet;
use std::path::Path;

use isoshape_numerics::natural_order;
use isoshape_pipeline::{Model, backend};
use rusqlite::Connection;

use crate::disk::header::Header;
use crate::disk::origin::Origin;
use crate::disk::table::{
    self, FEATURES, MESHES, MODEL, ORIGINALS, OWN_VECTORS, SIMPLIFIED, VECTORS,
};
use crate::disk::{blob, entries, file};
use crate::error::{Cause, Result};
use crate::state::State;
use crate::{Error, Library, Shard};

/// A shape, and where it is.
struct Member {
    id: String,
    hash: [u8; 32],
    label: Option<String>,
    part: usize,
    position: usize,
}

/// A shape's position in its part, and in the new library.
#[derive(Clone)]
struct Move {
    from: usize,
    to: usize,
}

/// What the parts hold.
struct Survey<'a> {
    parts: &'a [&'a Path],
    model: Model,
    /// One for each part.
    headers: Vec<Header>,
    members: Vec<Member>,
}

impl<'a> Survey<'a> {
    /// The parts are opened one at a time, since there may be thousands. None is upgraded.
    fn new(first: &Path, parts: &'a [&'a Path]) -> Result<Self, Error> {
        let mut survey = Self {
            parts,
            model: Library::open(first)?.stored_model()?,
            headers: Vec::new(),
            members: Vec::new(),
        };
        for (number, path) in parts.iter().enumerate() {
            Library::open(path)?.read(|part| survey.add(number, part))?;
        }
        Ok(survey)
    }

    fn add(&mut self, number: usize, part: &State) -> Result<()> {
        part.header.versions.check()?;
        if !part.header.finished {
            return Err(Cause::Unfinished);
        }
        if part.model()?.id() != self.model.id() {
            return Err(Cause::UnlikePart(self.parts[0].into()));
        }
        self.headers.push(part.header.clone());
        for (position, entry) in entries::all(&part.db)?.into_iter().enumerate() {
            self.members.push(Member {
                id: entry.id,
                hash: entry.hash,
                label: entry.label,
                part: number,
                position,
            });
        }
        Ok(())
    }

    fn check_shards(&self) -> Result<()> {
        let shards: BTreeSet<Shard> = self
            .headers
            .iter()
            .filter_map(|header| header.shard)
            .collect();
        let mut successors = shards.iter().map(|shard| shard.next());
        match successors.find(|next| !shards.contains(next)) {
            Some(missing) => Err(Cause::MissingShard(missing)),
            None => Ok(()),
        }
    }

    /// Leaves each id once, in natural order.
    fn settle_members(&mut self) -> Result<()> {
        self.members.sort_by(|a, b| natural_order(&a.id, &b.id));
        for [a, b] in self.members.array_windows() {
            if a.id == b.id && (a.hash != b.hash || a.label != b.label) {
                return Err(Cause::Clash {
                    id: a.id.clone(),
                    parts: [a, b].map(|member| self.parts[member.part].into()),
                });
            }
        }
        self.members.dedup_by(|a, b| a.id == b.id);
        Ok(())
    }

    fn write(mut self, path: &Path) -> Result<()> {
        self.check_shards()?;
        self.settle_members()?;
        file::create(path, |db| self.fill(db))
    }

    fn fill(&self, db: &Connection) -> Result<()> {
        let mut moves = vec![Vec::new(); self.parts.len()];
        for (to, member) in self.members.iter().enumerate() {
            moves[member.part].push(Move {
                from: member.position,
                to,
            });
        }
        let mut vectors = vec![Vec::new(); self.members.len()];
        for ((path, surveyed), moves) in self.parts.iter().zip(&self.headers).zip(moves) {
            let copy_unchanged = |part: &State| {
                if part.header != *surveyed {
                    return Err(Cause::Busy);
                }
                copy(part, &moves, db, &mut vectors)
            };
            let copied = Library::open(path).and_then(|part| part.read(copy_unchanged));
            copied.map_err(|error| match error.cause() {
                Cause::Full => Cause::Full,
                _ => Cause::Part(error),
            })?;
        }
        let values = vectors.into_iter().flatten().collect();
        let graph = backend::build_graph(&self.model, values, self.members.len())?;
        table::put_graph(db, graph.as_ref())?;
        MODEL.put(db, 0, &self.model.to_bytes())?;
        self.header().write(db)
    }

    fn header(&self) -> Header {
        let mut header = Header::new(self.model.recipe());
        header.changes = self.members.len();
        header.fixed = true;
        // If any part is of an earlier release, the whole awaits an upgrade.
        let oldest = &mut header.versions;
        for part in &self.headers {
            oldest.preparation = oldest.preparation.min(part.versions.preparation);
            oldest.fingerprint = oldest.fingerprint.min(part.versions.fingerprint);
        }
        header
    }
}

/// Copies shapes from `part` to `db`, except their vectors, which go to `vectors`.
fn copy(part: &State, moves: &[Move], db: &Connection, vectors: &mut [Vec<f32>]) -> Result<()> {
    let origins = Origin::all(&part.db, &part.header)?;
    let own_vectors = part.own_vectors()?;
    let simplified = BTreeSet::from_iter(part.simplified()?);
    for &Move { from, to } in moves {
        let entry = entries::get(&part.db, from)?;
        entries::put(db, to, &entry)?;
        vectors[to].extend(blob::floats(&VECTORS.get(&part.db, from)?));
        for table in [FEATURES, MESHES] {
            table.put(db, to, &table.get(&part.db, from)?)?;
        }
        ORIGINALS.set(db, to, ORIGINALS.find(&part.db, from)?.as_deref())?;
        OWN_VECTORS.set(db, to, blob::pack_vectors(&own_vectors[from]).as_deref())?;
        SIMPLIFIED.set(db, to, simplified.get(&entry.id).map(String::as_bytes))?;
        if let Some(origin) = &origins[from] {
            origin.put(db, to)?;
        }
    }
    Ok(())
}

impl Library {
    /// Joins `parts` into a new library at `path`: the one that a single run with their model
    /// would have made. It refuses parts that have different models, that are unfinished, that
    /// leave out a shard, or that have different shapes under one id. It changes no part.
    pub fn merge(parts: &[impl AsRef<Path>], path: impl AsRef<Path>) -> Result<Self, Error> {
        let parts = Vec::from_iter(parts.iter().map(AsRef::as_ref));
        let path = path.as_ref();
        let first = parts.first().ok_or_else(|| Cause::NoParts.at(path))?;
        let survey = Survey::new(first, &parts)?;
        survey.write(path).map_err(|cause| cause.at(path))?;
        Self::open(path)
    }
}
