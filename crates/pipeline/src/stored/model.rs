use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::encoder::StoredEncoder;
use super::format::{self, Format};
use super::fusion::StoredFusion;
use super::recipe::stored_recipe;
use super::{pack, unpack};
use crate::describe::extractor::Extractor;
use crate::describe::versions::Versions;
use crate::fit::model::Parts;
use crate::{Error, Model, ModelId, Recipe, ViewProblem};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Parts")]
struct StoredModel {
    format: Format,
    /// The version of each view's descriptor.
    versions: Vec<u32>,
    extractor: StoredExtractor,
    fusion: Option<StoredFusion>,
    #[serde(default)]
    extras: Vec<Extra>,
}

#[derive(Serialize, Deserialize)]
struct StoredExtractor {
    /// As TOML, which names its settings in every serde format.
    recipe: String,
    encoders: Vec<StoredEncoder>,
}

#[derive(Serialize, Deserialize)]
enum Extra {
    /// The id that it got when it was fitted, and keeps however it is stored later. Without one,
    /// the id is the hash of what is stored.
    Id([u8; 16]),
    /// Without them, they are [`Versions::FORMAT_1`].
    Versions { preparation: u32, fingerprint: u32 },
    /// Without it, hits are judged by their fingerprints alone.
    UnrelatedDistance(f32),
}

impl StoredModel {
    fn new(parts: &Parts) -> Self {
        let Extractor { recipe, encoders } = &parts.extractor;
        let versions = recipe.views.iter().map(|view| view.descriptor.version());
        let mut extras = vec![Extra::Versions {
            preparation: parts.versions.preparation,
            fingerprint: parts.versions.fingerprint,
        }];
        let unrelated = parts
            .fusion
            .as_ref()
            .and_then(|fusion| fusion.unrelated_distance);
        extras.extend(unrelated.map(Extra::UnrelatedDistance));
        Self {
            format: Format::CURRENT,
            versions: versions.collect(),
            extractor: StoredExtractor {
                recipe: recipe.to_toml(),
                encoders: encoders.iter().map(StoredEncoder::new).collect(),
            },
            fusion: parts.fusion.as_ref().map(StoredFusion::new),
            extras,
        }
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = &["format", "versions", "extractor", "fusion", "extras"];
        format::read(deserializer, "Parts", fields)
    }

    fn hash(&self) -> ModelId {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&pack(&(
            self.format,
            &self.versions,
            &self.extractor,
            &self.fusion,
        )));
        for extra in &self.extras {
            hasher.update(&pack(extra));
        }
        let mut id = [0; 16];
        hasher.finalize_xof().fill(&mut id);
        ModelId(id)
    }

    fn load(self) -> Result<Model, Error> {
        let (mut id, mut unrelated) = (None, None);
        let mut versions = Versions::FORMAT_1;
        for extra in &self.extras {
            match *extra {
                Extra::Id(bytes) => id = Some(ModelId(bytes)),
                Extra::UnrelatedDistance(distance) => unrelated = Some(distance),
                Extra::Versions {
                    preparation,
                    fingerprint,
                } => {
                    versions = Versions {
                        preparation,
                        fingerprint,
                    };
                }
            }
        }
        let id = id.unwrap_or_else(|| self.hash());
        versions.check()?;
        let recipe = stored_recipe(&self.extractor.recipe)?;
        check_descriptors(&recipe, &self.versions)?;

        let encoders = self.extractor.encoders.into_iter().map(StoredEncoder::load);
        let encoders = encoders.collect::<Result<Vec<_>, _>>()?;
        recipe.check_view_count(encoders.len())?;
        let fusion = self
            .fusion
            .map(|fusion| fusion.load(unrelated))
            .transpose()?;
        if let Some(fusion) = &fusion {
            recipe.check_view_count(fusion.views.len())?;
        }
        let parts = Arc::new(Parts {
            versions,
            extractor: Extractor { recipe, encoders },
            fusion,
        });
        Ok(Model { parts, id })
    }
}

/// Refuses a model that was fitted to other values than its descriptors give now.
fn check_descriptors(recipe: &Recipe, versions: &[u32]) -> Result<(), Error> {
    recipe.check_view_count(versions.len())?;
    for (view, &stored) in recipe.views.iter().zip(versions) {
        let ours = view.descriptor.version();
        if stored != ours {
            return Err(view
                .descriptor
                .error(ViewProblem::OtherVersion { stored, ours }));
        }
    }
    Ok(())
}

impl ModelId {
    pub(crate) fn of(parts: &Parts) -> Self {
        StoredModel::new(parts).hash()
    }
}

impl Model {
    /// Its serialised form in the wire format of the `postcard` crate.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, in this or an earlier release. Unlike serde,
    /// it gives the reason for a refusal as a value.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Whole(#[serde(deserialize_with = "StoredModel::read")] StoredModel);

        Format::try_from(unpack::<u32>(bytes)?)?;
        let Whole(stored) = unpack(bytes)?;
        stored.load()
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored = StoredModel::new(&self.parts);
        stored.extras.push(Extra::Id(self.id.0));
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredModel::read(deserializer)?
            .load()
            .map_err(de::Error::custom)
    }
}
