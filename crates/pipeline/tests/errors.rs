//! What errors give a program to act on.

use std::error::Error as _;

use isoshape_pipeline::{Collection, Error, Recipe, RecipeProblem, Skipped, backend};

#[test]
fn settings_of_the_fit_are_refused_before_any_work() {
    let view = r#"views = [{ descriptor = { kind = "wks" } }]"#;
    for (text, expected) in [
        (
            format!("{view}\nlearning = {{ method = \"adaptive\", dimensions = 0 }}"),
            "learning",
        ),
        (
            format!("{view}\nlearning = {{ method = \"lmnn\", push = 7.0 }}"),
            "learning",
        ),
        (view.replace(" }]", ", dimensions = 0 }]"), "wks"),
        (
            view.replace(" }]", r#", encoding = { kind = "bag", words = 0 } }]"#),
            "wks",
        ),
    ] {
        // An earlier release may have stored such a recipe.
        let recipe = backend::stored_recipe(&text).unwrap();
        let mut shapes = Collection::new();
        shapes.insert_with("never read", || panic!("the recipe was not checked first"));
        for error in [
            Recipe::from_toml(&text).unwrap_err(),
            recipe.fit(&shapes).unwrap_err(),
        ] {
            assert!(
                matches!(&error, Error::Recipe(RecipeProblem::Setting { part, .. }) if part == expected),
                "{error}"
            );
        }
    }
}

#[test]
fn causes_come_through_source() {
    let missing = Recipe::load("there is no such recipe").unwrap_err();
    assert!(missing.source().unwrap().is::<std::io::Error>());
    let typo = Recipe::from_toml("veiws = []").unwrap_err();
    let problem = typo.source().unwrap();
    assert!(
        problem.is::<RecipeProblem>() && problem.source().unwrap().to_string().contains("veiws")
    );
}

#[test]
fn a_skipped_file_is_named_once() {
    let error = Error::from(isoshape_mesh_io::read("no such folder/a.off").unwrap_err());
    assert!(error.to_string().contains("a.off"));
    let skipped = Skipped::new("a.off", &error).to_string();
    assert_eq!(skipped.matches("a.off").count(), 1, "{skipped}");
}
