//! What a program that embeds the pipeline relies on.

use std::ops::ControlFlow;

use isoshape::descriptors::{self, Descriptor, Signature, Surface};
use isoshape::eval::TrainSize;
use isoshape::mesh_ops::{perturb, shapes};
use isoshape::numerics::Labels;
use isoshape::{
    Collection, Encoding, Error, Experiment, FitScope, Model, Recipe, Training, Vectors, View,
};

use crate::{creatures, labelled};

/// The square of the first non-constant eigenfunction, at some version.
struct Fiedler(u32);

impl Descriptor for Fiedler {
    fn name(&self) -> &str {
        "fiedler"
    }
    fn version(&self) -> u32 {
        self.0
    }
    fn describe(&self, surface: &Surface) -> Result<Signature, descriptors::Error> {
        let spectrum = surface.spectrum();
        let mode = spectrum.eigenvectors().slice_move(ndarray::s![.., 1..2]);
        Ok(Signature::PerVertex(
            mode.mapv(|v| (v * v * spectrum.area()) as f32),
        ))
    }
}

fn only(view: View) -> Recipe {
    Recipe {
        views: vec![view],
        ..Recipe::named("shape-dna").unwrap()
    }
}

#[test]
fn vectors_depend_on_neither_threads_nor_order_nor_ids() {
    // More shapes than the codebooks' sample holds.
    let meshes = creatures(7, 10);
    let renamed = meshes
        .iter()
        .rev()
        .map(|(id, mesh)| (id.replace('/', "/x"), mesh.clone()));
    let (forward, backward) = (labelled(meshes.clone()), labelled(renamed));
    for name in ["default", "mfml"] {
        let vectors = |shapes, threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| Recipe::named(name).unwrap().fit(shapes))
                .unwrap()
                .vectors()
        };
        assert_eq!(
            vectors(&forward, 2),
            vectors(&backward, 3).slice(ndarray::s![..;-1, ..]),
            "{name}"
        );
    }
}

#[test]
fn both_ways_to_a_matrix_agree() {
    let all = labelled(creatures(3, 3));
    for recipe in ["default", "mfml"].map(|name| Recipe::named(name).unwrap()) {
        assert_eq!(
            recipe.distances(&all).unwrap().matrix,
            recipe.fit(&all).unwrap().distances().unwrap()
        );
    }
}

#[test]
fn every_recipe_survives_toml() {
    for recipe in Recipe::names().map(|name| Recipe::named(name).unwrap()) {
        assert_eq!(Recipe::from_toml(&recipe.to_toml()).unwrap(), recipe);
    }
    let large_seed = Recipe {
        seed: u64::MAX,
        ..Recipe::default()
    };
    assert_eq!(
        Recipe::from_toml(&large_seed.to_toml()).unwrap(),
        large_seed
    );
    let typo = Recipe::from_toml("[[views]]\ndescriptor = { kind = \"wks\", energy = 3 }");
    assert!(typo.unwrap_err().to_string().contains("energy"));
}

#[test]
fn a_custom_view_is_stored_by_name_and_version() {
    let view = View {
        encoding: Encoding::Quantiles { count: 4 },
        ..View::custom(Fiedler(1))
    };
    let meshes = creatures(3, 2);
    let fitted = only(view).fit(&meshes.iter().cloned().collect()).unwrap();
    let mut model: Model =
        serde_json::from_str(&serde_json::to_string(&fitted.model).unwrap()).unwrap();
    assert!(
        model
            .describe(&meshes[0].1)
            .unwrap_err()
            .to_string()
            .contains("attach")
    );
    assert!(model.attach(Fiedler(2)).is_err());
    model.attach(Fiedler(1)).unwrap();
    assert_eq!(
        model.describe(&meshes[0].1).unwrap(),
        fitted.descriptions[0]
    );
}

#[test]
fn plain_vectors_are_a_view() {
    let sphere = shapes::icosphere(1);
    let mut all: Collection = ["a", "b", "c", "none"]
        .map(|id| (id, sphere.clone()))
        .into_iter()
        .collect();
    for (id, value) in [("a", 0.0), ("b", 1.0), ("c", 3.0)] {
        all.set_vector(id, "colour", vec![value]).unwrap();
    }
    let fitted = only(View::vectors("colour")).fit(&all).unwrap();
    assert_eq!(fitted.skipped[0].id, "none");
    let distances = fitted.distances().unwrap();
    assert!((distances.row(0)[2] / distances.row(0)[1] - 3.0).abs() < 1e-6);
    let too_long = Vectors::from([("colour".into(), vec![1.0, 2.0])]);
    assert!(fitted.model.describe_with(&sphere, &too_long).is_err());
}

#[test]
fn size_counts_only_as_a_view() {
    let at_size = |scale: f64| {
        let meshes = creatures(5, 4).into_iter();
        meshes.map(move |(id, mesh)| (format!("{scale}/{id}"), perturb::scale(&mesh, scale)))
    };
    let parts: Collection = [1.0, 3.0, 9.0].into_iter().flat_map(at_size).collect();
    let query = perturb::scale(&creatures(1, 1)[0].1, 3.1);
    let mut recipe = Recipe::default();
    let top = |recipe: &Recipe| recipe.index(&parts).unwrap().search(&query, 3).unwrap();
    assert!(top(&recipe).iter().all(|hit| hit.id.ends_with("/human/0")));
    recipe
        .views
        .push(View::new(descriptors::LogSize::default()));
    assert!(
        top(&recipe)
            .iter()
            .all(|hit| hit.id.starts_with("3/human/"))
    );
}

#[test]
fn a_bad_setting_is_refused_before_any_work() {
    let text = r#"views = [{ descriptor = { kind = "wks", sigma = -1.0 } }]"#;
    let message = Recipe::from_toml(text).unwrap_err().to_string();
    assert!(message.contains(r#"in "wks", sigma is -1"#), "{message}");
}

#[test]
fn a_job_can_be_cancelled() {
    let mut all: Collection = creatures(2, 4).into_iter().collect();
    all.on_progress(|progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert!(matches!(Recipe::default().fit(&all), Err(Error::Cancelled)));
}

#[test]
fn held_out_labels_never_reach_fitting() {
    let mut all = labelled(creatures(2, 8));
    let stratified = Training::Stratified {
        size: TrainSize::Fraction(0.5),
        runs: 1,
        seed: 0,
    };
    let run = |shapes: &Collection, training, unsupervised_scope| {
        let recipes = vec![Recipe::default(), Recipe::named("mfml").unwrap()];
        Experiment {
            recipes,
            training,
            unsupervised_scope,
        }
        .run(shapes)
        .unwrap()
    };
    for scope in [FitScope::AllShapes, FitScope::TrainingShapes] {
        let honest = run(&all, stratified.clone(), scope);
        let test = &honest.splits[0].test;
        let scrambled = (0..all.len()).map(|at| match test.binary_search(&at) {
            Ok(place) => honest.labels.class_names()[place % 2].clone(),
            Err(_) => honest.labels.name(at).unwrap().into(),
        });
        all.set_labels(&Labels::new(scrambled)).unwrap();
        let lied_to = run(&all, Training::Splits(honest.splits.clone()), scope);
        for (a, b) in honest.results.iter().zip(&lied_to.results) {
            assert_eq!(a.distances, b.distances);
        }
        all.set_labels(&honest.labels).unwrap();
    }
}

/// Asserts that the input is this mesh, and that it was resampled to 100 vertices.
struct Expects(isoshape::TriMesh);

impl Descriptor for Expects {
    fn name(&self) -> &str {
        "expects"
    }
    fn version(&self) -> u32 {
        1
    }
    fn describe(&self, surface: &Surface) -> Result<Signature, descriptors::Error> {
        assert_eq!(surface.input(), &self.0);
        assert_eq!(surface.input_map().to_input.len(), 100);
        assert_eq!(
            surface.input_map().from_input.len(),
            self.0.vertices().len()
        );
        Ok(Signature::PerShape(ndarray::array![1.0]))
    }
}

#[test]
fn a_descriptor_sees_the_mesh_as_given_with_its_specks() {
    let speck = perturb::translate(&shapes::cuboid([1e-3; 3]), [3.0; 3]);
    let given = perturb::soup(&shapes::join(&shapes::icosphere(3), &speck));
    let mut recipe = only(View::custom(Expects(given.clone())));
    recipe.preparation.vertices = Some(100);
    let index = recipe.index(&Collection::from_iter([("ball".to_owned(), given)]));
    assert_eq!(index.unwrap().len(), 1);
}
