use std::path::Path;
use std::sync::Arc;

use isoshape_descriptors::Descriptor;
use isoshape_numerics::Metric;
use isoshape_numerics::check::check_setting;
use isoshape_rerank::Reranker;
use serde::{Deserialize, Serialize};

use crate::{Encoding, Error, Flaw, Learning, Preparation, RecipeProblem, ViewProblem, ViewSource};

macro_rules! named {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../recipes/", $name, ".toml")))),*] };
}

const NAMED: &[(&str, &str)] = named![
    "default",
    "any-pose",
    "rigid",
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
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let mut recipe = Self::parse_checked(&text).map_err(|problem| RecipeProblem::InFile {
            path: path.into(),
            problem: Box::new(problem),
        })?;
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
        Ok(Self::parse_checked(text)?)
    }

    pub(crate) fn parse(text: &str) -> Result<Self, RecipeProblem> {
        toml::from_str(text).map_err(|cause| RecipeProblem::Syntax(cause.into()))
    }

    fn parse_checked(text: &str) -> Result<Self, RecipeProblem> {
        let recipe = Self::parse(text)?;
        recipe.check_describing()?;
        recipe.check_fitting()?;
        Ok(recipe)
    }

    /// The recipe with every setting written out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe holds only what TOML can")
    }

    /// Supplies the code of a custom view, after the recipe was read from TOML.
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        let source = ViewSource::custom(Arc::new(descriptor));
        if !self.views.iter().any(|view| view.descriptor == source) {
            let version = source.version();
            return Err(source.error(ViewProblem::NotInRecipe { version }));
        }
        self.attach_from(&[source]);
        Ok(())
    }

    /// Gives each custom view the code of the last of `sources` that has its name and version.
    /// Other views stay as they are.
    pub fn attach_from(&mut self, sources: &[ViewSource]) {
        for source in sources
            .iter()
            .filter(|source| source.descriptor().is_some())
        {
            for view in &mut self.views {
                if view.descriptor == *source {
                    view.descriptor = source.clone();
                }
            }
        }
    }

    /// Whether a view is encoded with a codebook or a mixture. A shape's features, and not only
    /// its final vector, then depend on what the model was fitted to.
    pub fn has_codebooks(&self) -> bool {
        self.views.iter().any(|view| view.encoding.needs_fitting())
    }

    /// Refuses a custom view that lacks its code, and so would fail on every shape.
    pub fn check_attached(&self) -> Result<(), Error> {
        self.views
            .iter()
            .try_for_each(|view| view.descriptor.check_attached())
    }

    /// Refuses settings that are out of range. Every job does so before it starts any work.
    pub fn check(&self) -> Result<(), Error> {
        self.check_describing()?;
        Ok(self.check_fitting()?)
    }

    pub(crate) fn check_describing(&self) -> Result<(), RecipeProblem> {
        if self.views.is_empty() {
            return Err(RecipeProblem::NoViews);
        }
        for view in &self.views {
            view.descriptor.check()?;
            view.encoding.check(&view.descriptor)?;
            check_setting("the weight", view.weight, 1e-6..=1e6, "from 1e-6 to 1e6")
                .map_err(|cause| RecipeProblem::setting(view.descriptor.name(), cause))?;
        }
        self.preparation.check()
    }

    fn check_fitting(&self) -> Result<(), RecipeProblem> {
        for view in &self.views {
            let mut counts = view.encoding.counts();
            counts.extend(view.dimensions.map(|count| ("dimensions", count)));
            for (name, count) in counts {
                check_setting(name, count as f64, 1.0.., "at least 1")
                    .map_err(|cause| RecipeProblem::setting(view.descriptor.name(), cause))?;
            }
        }
        self.learning.check()
    }

    /// Refuses stored data that does not have one part for each view.
    pub(crate) fn check_view_count(&self, found: usize) -> Result<(), Error> {
        let expected = self.views.len();
        if found != expected {
            return Err(Flaw::ViewCount { found, expected }.into());
        }
        Ok(())
    }
}
