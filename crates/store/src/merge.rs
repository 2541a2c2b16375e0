//! Joining libraries that have one model.

use std::collections::BTreeSet;
use std::path::Path;

use isoshape_numerics::natural_order;
use isoshape_pipeline::{Model, backend};
use rusqlite::Connection;

use crate::error::{Cause, Result};
use crate::rows::{self, FEATURES, Header, MESHES, MODEL, ORIGINALS, Origin, VECTORS};
use crate::state::State;
use crate::{Error, Library, Shard, blob, file};

/// A shape, and where it is.
struct Member {
    id: String,
    content: ([u8; 32], Option<String>),
    part: usize,
    position: usize,
}

/// What the parts hold.
struct Survey {
    model: Model,
    headers: Vec<Header>,
    /// In natural order.
    members: Vec<Member>,
}

impl Survey {
    /// The parts are opened one at a time, since there may be thousands.
    fn new(parts: &[&Path], out: &Path) -> Result<Self, Error> {
        let refuse = |problem: String| Err(Cause::Mismatch(problem).at(out));
        let (mut model, mut headers, mut members) = (None::<Model>, Vec::new(), Vec::new());
        for (part, path) in parts.iter().enumerate() {
            Library::open(path)?.read(|state| {
                let own = state.model()?;
                if !state.header.finished {
                    let problem = "its indexing has not finished: run that again first";
                    return Err(Cause::Mismatch(problem.into()));
                } else if model.get_or_insert_with(|| own.clone()).id() != own.id() {
                    let first = parts[0].display();
                    return Err(Cause::Mismatch(format!(
                        "it has another model than {first}: index all parts with one `--model`"
                    )));
                }
                headers.push(state.header.clone());
                let entries = rows::entries(&state.db)?.into_iter().enumerate();
                members.extend(entries.map(|(position, entry)| Member {
                    id: entry.id,
                    content: (entry.hash, entry.label),
                    part,
                    position,
                }));
                Ok(())
            })?;
        }
        let Some(model) = model else {
            return refuse("there are no parts to merge".into());
        };
        let shards: BTreeSet<Shard> = headers.iter().filter_map(|header| header.shard).collect();
        let next = |it: &Shard| Shard::new(it.number % it.count + 1, it.count);
        if let Some(missing) = (shards.iter().filter_map(next)).find(|it| !shards.contains(it)) {
            return refuse(format!("shard {missing} is not among the parts"));
        }
        members.sort_by(|a, b| natural_order(&a.id, &b.id));
        let clash = |[a, b]: &&[Member; 2]| a.id == b.id && a.content != b.content;
        if let Some([a, b]) = members.array_windows().find(clash) {
            let (id, a, b) = (&a.id, parts[a.part].display(), parts[b.part].display());
            return refuse(format!(
                "{a} and {b} differ in the shape or label of {id:?}"
            ));
        }
        members.dedup_by(|a, b| a.id == b.id);
        Ok(Self {
            model,
            headers,
            members,
        })
    }

    fn fill(&self, db: &Connection, parts: &[&Path]) -> Result<()> {
        let mut moves = vec![Vec::new(); parts.len()];
        for (to, member) in self.members.iter().enumerate() {
            moves[member.part].push((member.position, to));
        }
        let mut vectors = vec![Vec::new(); self.members.len()];
        for ((path, header), moves) in parts.iter().zip(&self.headers).zip(moves) {
            let copy = |part: &State| {
                if part.header != *header {
                    return Err(Cause::Busy);
                }
                let origins = Origin::all(&part.db)?;
                for (from, to) in moves {
                    rows::put_entry(db, to, &rows::entry(&part.db, from)?)?;
                    vectors[to].extend(blob::floats(&VECTORS.get(&part.db, from)?));
                    FEATURES.put(db, to, &FEATURES.get(&part.db, from)?)?;
                    MESHES.put(db, to, &MESHES.get(&part.db, from)?)?;
                    if let Some(bytes) = ORIGINALS.find(&part.db, from)? {
                        ORIGINALS.put(db, to, &bytes)?;
                    }
                    (origins[from].iter()).try_for_each(|origin| origin.put(db, to))?;
                }
                Ok(())
            };
            let copied = Library::open(path).and_then(|part| part.read(copy));
            copied.map_err(|error| match error.cause() {
                Cause::Full => Cause::Full,
                _ => Cause::Database(format!("while copying {error}")),
            })?;
        }
        let values = vectors.into_iter().flatten().collect();
        rows::put_graph(
            db,
            backend::build_graph(&self.model, values, self.members.len())?.as_ref(),
        )?;
        MODEL.put(db, 0, &blob::pack(&self.model))?;
        let header = Header {
            recipe: self.model.recipe().to_toml(),
            changes: self.members.len(),
            fixed: true,
            finished: true,
            ..Header::default()
        };
        header.write(db)
    }
}

impl Library {
    /// Joins `parts` into a new library at `path`: the one that a single run with their model
    /// would have made. It refuses parts that have different models, that are unfinished, that
    /// leave out a shard, or that have different shapes under one id.
    pub fn merge(parts: &[impl AsRef<Path>], path: impl AsRef<Path>) -> Result<Self, Error> {
        let (parts, path) = (
            Vec::from_iter(parts.iter().map(AsRef::as_ref)),
            path.as_ref(),
        );
        let survey = Survey::new(&parts, path)?;
        file::create(path, |db| survey.fill(db, &parts)).map_err(|cause| cause.at(path))?;
        Self::open(path)
    }
}
