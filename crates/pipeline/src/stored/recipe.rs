use crate::{Error, Recipe};

/// The recipe `default` of each earlier release, with every setting written out.
const FORMER_DEFAULTS: [&str; 1] = [include_str!("../../recipes/former/default-0.1.0.toml")];

/// Reads a recipe that [`Recipe::to_toml`] wrote, in this or an earlier release.
///
/// Unlike [`Recipe::from_toml`], it does not refuse settings that only fitting would use. Earlier
/// releases stored some that are out of range, beside shapes that can still be searched.
pub fn stored_recipe(text: &str) -> Result<Recipe, Error> {
    let recipe = Recipe::parse(text)?;
    recipe.check_describing()?;
    Ok(recipe)
}

/// The recipe for shapes that were stored under `recipe` and are described again: today's default
/// in place of an earlier release's, and any other as it is.
pub fn successor(recipe: Recipe) -> Recipe {
    let is_recipe = |text| stored_recipe(text).is_ok_and(|former| former == recipe);
    if FORMER_DEFAULTS.into_iter().any(is_recipe) {
        Recipe::default()
    } else {
        recipe
    }
}
