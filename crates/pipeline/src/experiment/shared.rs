use crate::describe::extractor::{Extractor, sift};
use crate::describe::features::Features;
use crate::{Collection, Error, Recipe, Skipped};

/// The features of several recipes, each distinct view computed once.
pub(crate) struct Shared {
    /// The positions of the shapes that worked everywhere, ascending.
    pub positions: Vec<usize>,
    pub skipped: Vec<Skipped>,
    /// For each group of recipes that share a surface, the features of those shapes.
    pub groups: Vec<Vec<Features<()>>>,
    /// For each recipe, its group and where its views are in it.
    places: Vec<(usize, Vec<usize>)>,
}

impl Shared {
    pub fn new(recipes: &[Recipe], shapes: &Collection) -> Result<Self, Error> {
        let (mut merged, mut places) = (Vec::<Recipe>::new(), Vec::new());
        for recipe in recipes {
            recipe.check().map_err(Error::Recipe)?;
            let shares = |other: &Recipe| {
                (other.preparation, other.seed) == (recipe.preparation, recipe.seed)
            };
            let group = find_or_push(
                &mut merged,
                shares,
                Recipe {
                    views: Vec::new(),
                    ..recipe.clone()
                },
            );
            let views = recipe.views.iter().map(|view| {
                let same = |other: &crate::View| {
                    (&other.descriptor, other.encoding) == (&view.descriptor, view.encoding)
                };
                find_or_push(&mut merged[group].views, same, view.clone())
            });
            places.push((group, views.collect()));
        }
        let mut by_shape: Vec<Result<Vec<Features<()>>, Error>> =
            shapes.items.iter().map(|_| Ok(Vec::new())).collect();
        for recipe in &merged {
            for (all, outcome) in by_shape.iter_mut().zip(Extractor::fit(recipe, shapes)?.1) {
                match (all.as_mut(), outcome) {
                    (Ok(all), Ok(features)) => all.push(features),
                    (Ok(_), Err(error)) => *all = Err(error),
                    (Err(_), _) => {}
                }
            }
        }
        let (kept, skipped) = sift(shapes, by_shape);
        if kept.is_empty() {
            return Err(Error::NoShapes(skipped));
        }
        let (mut positions, mut groups) = (Vec::new(), vec![Vec::new(); merged.len()]);
        for (at, features) in kept {
            positions.push(at);
            groups
                .iter_mut()
                .zip(features)
                .for_each(|(group, features)| group.push(features));
        }
        Ok(Self {
            positions,
            skipped,
            groups,
            places,
        })
    }

    pub fn specks(&self) -> usize {
        self.groups[0].iter().map(|shape| shape.facts.specks).sum()
    }

    pub fn features(&self, recipe: usize) -> Vec<Features<()>> {
        let (group, views) = &self.places[recipe];
        let pick = |shape: &Features<()>| Features {
            views: views.iter().map(|&v| shape.views[v].clone()).collect(),
            facts: shape.facts.clone(),
            fingerprint: (),
        };
        self.groups[*group].iter().map(pick).collect()
    }
}

fn find_or_push<T>(list: &mut Vec<T>, matches: impl Fn(&T) -> bool, new: T) -> usize {
    list.iter().position(matches).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    })
}
