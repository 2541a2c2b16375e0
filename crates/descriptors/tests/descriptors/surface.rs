//! The prepared shape, as a descriptor from outside sees it.

use isoshape_descriptors::*;
use isoshape_geometry::vec3;
use isoshape_mesh_ops::{perturb, repair, resample, shapes};
use ndarray::{Array2, array};

fn lazy(mesh: TriMesh) -> Surface {
    Surface::lazy(mesh, Discretization::Delaunay, 0)
}

/// A descriptor that is one function, and states that many eigenpairs.
struct Outside {
    eigenpairs: usize,
    signature: fn(&Surface) -> Signature,
}

fn outside(eigenpairs: usize, signature: fn(&Surface) -> Signature) -> Outside {
    Outside {
        eigenpairs,
        signature,
    }
}

impl Descriptor for Outside {
    fn name(&self) -> &str {
        "outside"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        Ok((self.signature)(surface))
    }
}

fn second_eigenvalue(surface: &Surface) -> Signature {
    Signature::PerShape(array![surface.spectrum().eigenvalues()[1] as f32])
}

#[test]
fn a_descriptor_that_states_no_eigenpairs_still_gets_two() {
    let signature = lazy(shapes::icosphere(3)).describe(&outside(0, second_eigenvalue));
    assert!((signature.unwrap().rows()[[0, 0]] - 2.0).abs() < 0.01);
}

#[test]
fn a_failed_laplacian_is_an_error_whichever_way_it_is_reached() {
    let descriptors = [
        outside(0, second_eigenvalue),
        outside(9, |surface| {
            Signature::PerShape(array![surface.spectrum().eigenvalues()[8] as f32])
        }),
        outside(0, |surface| Signature::PerShape(surface.area_fractions())),
        outside(0, |_| Signature::PerVertex(Array2::ones((12, 1)))),
    ];
    for descriptor in descriptors {
        let too_small = lazy(perturb::scale(&shapes::icosphere(0), 1e-100));
        let error = too_small.describe(&descriptor).unwrap_err();
        assert!(matches!(
            error,
            Error::Spectral(isoshape_spectral::Error::NoArea(_))
        ));
    }
}

#[test]
fn normals_point_out_of_a_mesh_that_is_wound_inwards() {
    let (vertices, mut faces) = shapes::icosphere(2).into_parts();
    faces.iter_mut().for_each(|face| face.reverse());
    let surface = lazy(TriMesh::new(vertices.clone(), faces).unwrap());
    for (&normal, position) in surface.normals().iter().zip(vertices) {
        assert!(vec3::dot(normal, position) > 0.99);
    }
}

#[test]
fn the_map_through_repair_tells_touching_parts_apart() {
    let cube = shapes::cuboid([1.0; 3]);
    let input = shapes::join(&cube, &perturb::translate(&cube, [1.0; 3]));
    let input = perturb::soup(&input);
    let surface = lazy(repair(&input).unwrap().mesh).with_input(input.clone());
    assert_eq!(surface.mesh().pieces().count, 2);

    let map = surface.input_map();
    let mapped = |face: &[u32; 3]| face.map(|corner| map.from_input[corner as usize] as u32);
    assert_eq!(
        Vec::from_iter(input.faces().iter().map(mapped)),
        surface.mesh().faces()
    );
    for (vertex, &source) in map.to_input.iter().enumerate() {
        assert_eq!(map.from_input[source], vertex);
    }
}

#[test]
fn the_map_through_resampling_stays_close_and_names_no_unused_vertex() {
    let sphere = shapes::icosphere(4);
    let coarse = resample(&sphere, 200).unwrap();
    // Unused vertices lie exactly where the prepared ones do.
    let vertices = [sphere.vertices(), coarse.vertices()].concat();
    let input = TriMesh::new(vertices, sphere.faces().to_vec()).unwrap();
    let surface = lazy(coarse.clone()).with_input(input.clone());
    assert!(std::ptr::eq(surface.input().faces(), input.faces()));

    let map = surface.input_map();
    let farthest = |from: &TriMesh, to: &TriMesh, images: &[usize]| {
        assert_eq!(images.len(), from.vertices().len());
        let gap = |(&position, &image): (_, &usize)| {
            vec3::norm(vec3::sub(position, to.vertices()[image]))
        };
        from.vertices()
            .iter()
            .zip(images)
            .map(gap)
            .fold(0.0, f64::max)
    };
    // The edges of the two meshes are about 0.08 and 0.3 long.
    assert!(farthest(&coarse, &input, &map.to_input) < 0.08);
    assert!(farthest(&input, &coarse, &map.from_input) < 0.3);
    assert!(
        map.to_input
            .iter()
            .all(|&vertex| vertex < sphere.vertices().len())
    );
}
