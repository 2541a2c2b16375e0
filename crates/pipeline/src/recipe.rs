use std::path::Path;
use std::sync::Arc;

use isoshape_descriptors::Descriptor;
use isoshape_numerics::Metric;
use isoshape_rerank::Reranker;
use serde::{Deserialize, Serialize};

use crate::{Encoding, Error, Learning, Preparation, ViewSource};

macro_rules! named {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../recipes/", $name, ".toml")))),*] };
}

const NAMED: &[(&str, &str)] = named![
    "default",
    "mfml",
    "mfml-consensus",
    "msc",
    "shape-dna",
    "bow-wks",
    "bow-sihks",
    "shape-google",
    "mft",
    "fv-wks",
    "sd-gdm",
    "sv-lsf"
];

/// What to compute: plain data that prints as TOML, and that [`fit`](Self::fit) turns into a model.
///
/// On its own it loads only from formats that name their fields, such as TOML and JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Its name in tables and reports.
    #[serde(default)]
    pub name: String,
    /// Seeds everything that is random.
    #[serde(default)]
    pub seed: u64,
    /// How the final vectors are compared.
    #[serde(default)]
    pub metric: Metric,
    /// What is done to each mesh first.
    #[serde(default)]
    pub preparation: Preparation,
    /// Each gives one vector for a shape.
    pub views: Vec<View>,
    /// How the views become one vector.
    #[serde(default)]
    pub learning: Learning,
    /// What improves the distances afterwards, if anything.
    pub rerank: Option<Reranker>,
}

/// One way of looking at a shape: a descriptor, and the steps from its signature to one vector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// Its share in the distance, beside the other views.
    #[serde(default = "one")]
    pub weight: f64,
    /// Reduces the vector by PCA to at most this many values.
    pub dimensions: Option<usize>,
    /// What is done to the length of the vector after that.
    #[serde(default)]
    pub length: VectorLength,
    /// Where the values come from.
    pub descriptor: ViewSource,
    /// How a signature of many rows becomes one vector.
    #[serde(default)]
    pub encoding: Encoding,
}

/// What a [`View`] does to the length of its vector.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VectorLength {
    /// Nothing.
    #[default]
    Kept,
    /// Makes it 1, so that the Euclidean distance ranks as the cosine does.
    Unit,
}

fn one() -> f64 {
    1.0
}

impl View {
    /// A view of a built-in descriptor, of weight 1, with the default encoding.
    pub fn new(descriptor: impl Into<ViewSource>) -> Self {
        Self {
            weight: 1.0,
            dimensions: None,
            length: VectorLength::Kept,
            descriptor: descriptor.into(),
            encoding: Encoding::default(),
        }
    }

    /// A view of a descriptor of your own.
    pub fn custom(descriptor: impl Descriptor + 'static) -> Self {
        Self::new(ViewSource::custom(Arc::new(descriptor)))
    }

    /// A view of plain vectors, which each shape gets from
    /// [`Collection::set_vector`](crate::Collection::set_vector) and each query from
    /// [`Model::describe_with`](crate::Model::describe_with).
    pub fn vectors(name: impl Into<String>) -> Self {
        Self::new(ViewSource::Vectors { name: name.into() })
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self::named("default").expect("the default recipe is built in")
    }
}

impl Recipe {
    /// The names of the built-in recipes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|(name, _)| *name)
    }

    /// The built-in recipe of that name.
    pub fn named(name: &str) -> Option<Self> {
        let (_, text) = NAMED.iter().find(|(known, _)| *known == name)?;
        let recipe = Self::from_toml(text).expect("built-in recipes are valid");
        Some(Self {
            name: name.into(),
            ..recipe
        })
    }

    /// The built-in recipe of that name, or else the TOML file at that path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = name_or_path.as_ref();
        if let Some(recipe) = path.to_str().and_then(Self::named) {
            return Ok(recipe);
        }
        let bytes = std::fs::read(path).map_err(|cause| Error::NoSuchRecipe {
            path: path.into(),
            cause,
        })?;
        let mut recipe = Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|cause| Error::Recipe(format!("{}: {cause}", path.display())))?;
        if recipe.name.is_empty() {
            recipe.name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into();
        }
        Ok(recipe)
    }

    /// Reads a recipe. Settings that it leaves out get their defaults.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::parse(text).map_err(Error::Recipe)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let recipe: Self = toml::from_str(text).map_err(|cause| cause.to_string())?;
        recipe.check()?;
        Ok(recipe)
    }

    /// The recipe with every setting written out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe holds only what TOML can")
    }

    /// Supplies the code of a custom view, after the recipe was read from TOML.
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        let source = ViewSource::custom(Arc::new(descriptor));
        let mut views = self
            .views
            .iter_mut()
            .filter(|view| view.descriptor == source)
            .peekable();
        if views.peek().is_none() {
            let version = source.version();
            return Err(source.problem(format!(
                "is not in the recipe at version {version}: fit again to change a view"
            )));
        }
        views.for_each(|view| view.descriptor = source.clone());
        Ok(())
    }

    pub(crate) fn check_attached(&self) -> Result<(), Error> {
        (self.views.iter()).try_for_each(|view| view.descriptor.check_attached())
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.views.is_empty() {
            return Err("it needs at least one view".into());
        }
        for view in &self.views {
            view.descriptor.check()?;
            view.encoding.check(&view.descriptor)?;
            let (name, weight) = (view.descriptor.name(), view.weight);
            if !(1e-6..=1e6).contains(&weight) {
                return Err(format!(
                    "the weight of {name:?} is {weight}, but must be from 1e-6 to 1e6"
                ));
            }
        }
        self.preparation.check()
    }
}

/// Stores a recipe as its TOML, which formats without field names can hold too.
pub(crate) mod as_toml {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::Recipe;

    pub fn serialize<S: Serializer>(recipe: &Recipe, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&recipe.to_toml())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Recipe, D::Error> {
        Recipe::from_toml(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
