use approx::assert_relative_eq;
use isoshape_geometry::vec3;
use isoshape_mesh_ops::perturb::{holes, rotate, translate};
use isoshape_mesh_ops::shapes::{cuboid, grid, icosphere, join, torus};
use isoshape_mesh_ops::{Size, orient, sample_surface, subdivide, vertex_normals};

use crate::{euler, mixed_winding};

#[test]
fn each_piece_is_turned_outward() {
    let far = translate(&torus(2.0, 1.0, 12, 9), [1e6; 3]);
    for mesh in [
        join(&icosphere(1), &far),
        holes(&icosphere(3), 0.02, 1),
        grid(1.0, 1.0, 4, 4),
    ] {
        assert_eq!(orient(&mixed_winding(&mesh)), mesh);
    }
}

#[test]
fn normals_of_a_sphere_are_its_positions() {
    let sphere = icosphere(3);
    for (&normal, &position) in vertex_normals(&sphere).iter().zip(sphere.vertices()) {
        assert_relative_eq!(vec3::dot(normal, position), 1.0, epsilon = 1e-3);
    }
}

#[test]
fn a_box_has_its_size_in_any_placement_and_winding() {
    let mesh = subdivide(&cuboid([1.0, 2.0, 2.0]));
    assert_eq!((mesh.faces().len(), euler(&mesh)), (48, 2));
    let size = Size::of(&mixed_winding(&translate(&rotate(&mesh, 1), [1e6; 3])));
    assert_relative_eq!(
        [size.area, size.extent, size.volume.unwrap()][..],
        [16.0, 3.0, 4.0][..],
        epsilon = 1e-7
    );
    assert_eq!(Size::of(&holes(&mesh, 0.02, 1)).volume, None);
}

#[test]
fn samples_are_uniform_by_area() {
    let mesh = join(
        &grid(1.0, 1.0, 20, 20),
        &translate(&grid(3.0, 1.0, 1, 1), [1.0, 0.0, 0.0]),
    );
    let points = sample_surface(&mesh, 8000, 1);
    assert_eq!(points, sample_surface(&mesh, 8000, 1));
    let mut bins = [0; 4];
    for point in points {
        bins[point.position[0] as usize] += 1;
        assert_relative_eq!(point.normal[2], 1.0);
        let corners = mesh.corners(point.face).into_iter().zip(point.barycentric);
        let position = corners.fold([0.0; 3], |sum, (p, weight)| {
            vec3::add(sum, vec3::scale(p, weight))
        });
        assert_relative_eq!(position[..], point.position[..], epsilon = 1e-12);
    }
    assert!(
        bins.iter().all(|count| (1880..2120).contains(count)),
        "{bins:?}"
    );
}
