use crate::describe::extractor::Extractor;
use crate::describe::features::Features;
use crate::input::skipped::Sifted;
use crate::{Collection, Error, MeshFacts, Recipe, Skipped, View};

/// The features of several recipes, each distinct view computed once.
pub(crate) struct Shared {
    /// The positions of the shapes that worked everywhere, ascending.
    pub positions: Vec<usize>,
    pub skipped: Vec<Skipped>,
    /// For each of those shapes, its features under each group of recipes that share a surface.
    shapes: Vec<Vec<Features<()>>>,
    /// One for each recipe.
    places: Vec<Place>,
}

/// Where a recipe's views are.
struct Place {
    group: usize,
    /// Their positions among the views of that group.
    views: Vec<usize>,
}

impl Place {
    /// Finds the views of `recipe` among `groups`, and adds those that are new.
    fn new(recipe: &Recipe, groups: &mut Vec<Recipe>) -> Self {
        let shares_surface =
            |other: &Recipe| other.preparation == recipe.preparation && other.seed == recipe.seed;
        let without_views = Recipe {
            views: Vec::new(),
            ..recipe.clone()
        };
        let group = find_or_push(groups, shares_surface, without_views);
        let views = recipe.views.iter().map(|view| {
            let is_same = |other: &View| {
                other.descriptor == view.descriptor && other.encoding == view.encoding
            };
            find_or_push(&mut groups[group].views, is_same, view.clone())
        });
        Self {
            group,
            views: views.collect(),
        }
    }
}

impl Shared {
    /// Takes at least one recipe.
    pub fn new(recipes: &[Recipe], shapes: &Collection) -> Result<Self, Error> {
        let (mut groups, mut places) = (Vec::new(), Vec::new());
        for recipe in recipes {
            recipe.check()?;
            places.push(Place::new(recipe, &mut groups));
        }
        let mut by_shape: Vec<Result<Vec<Features<()>>, Error>> =
            shapes.items.iter().map(|_| Ok(Vec::new())).collect();
        for group in &groups {
            let (_, outcomes) = Extractor::fit(group, shapes)?;
            for (all, outcome) in by_shape.iter_mut().zip(outcomes) {
                match (all.as_mut(), outcome) {
                    (Ok(all), Ok(features)) => all.push(features),
                    (Ok(_), Err(error)) => *all = Err(error),
                    (Err(_), _) => {}
                }
            }
        }
        let sifted = Sifted::new(shapes, by_shape)?;
        Ok(Self {
            positions: sifted.positions,
            skipped: sifted.skipped,
            shapes: sifted.values,
            places,
        })
    }

    /// The facts of each shape that worked.
    pub fn facts(&self) -> impl Iterator<Item = &MeshFacts> {
        self.shapes.iter().map(|groups| &groups[0].facts)
    }

    pub fn specks(&self) -> usize {
        self.facts().map(|facts| facts.specks).sum()
    }

    /// The features of each shape that worked, under the recipe of that number.
    pub fn features(&self, recipe: usize) -> Vec<Features<()>> {
        let place = &self.places[recipe];
        let pick = |shape: &Features<()>| Features {
            views: place
                .views
                .iter()
                .map(|&view| shape.views[view].clone())
                .collect(),
            facts: shape.facts.clone(),
            fingerprint: (),
        };
        self.shapes
            .iter()
            .map(|groups| pick(&groups[place.group]))
            .collect()
    }
}

fn find_or_push<T>(list: &mut Vec<T>, matches: impl Fn(&T) -> bool, new: T) -> usize {
    list.iter().position(matches).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    })
}
