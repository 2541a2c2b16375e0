"""Alignment of 20,000 faces beside trimesh's and Open3D's global registration, on one core; and
how the search for duplicates grows.

All times are processor times. The peers only align.
isoshape also measures every face of each mesh against the other.
"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import open3d as o3d
import trimesh
from common import data_dir, executables, isoshape, report
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Matrix = NDArray[np.float64]
FACES = 20_000
registration = o3d.pipelines.registration


def decimated(name: str, faces: int) -> trimesh.Trimesh:
    mesh = o3d.io.read_triangle_mesh(str(data_dir() / name)).simplify_quadric_decimation(faces)
    return trimesh.Trimesh(np.asarray(mesh.vertices), np.asarray(mesh.triangles))


def with_trimesh(first: trimesh.Trimesh, second: trimesh.Trimesh) -> Matrix:
    # Copies, so that no tree is left in their caches from the run before.
    return trimesh.registration.mesh_other(first.copy(), second.copy())[0]


def with_open3d(first: trimesh.Trimesh, second: trimesh.Trimesh, is_fast: bool) -> Matrix:
    """The steps of Open3D's tutorial, whose voxel is about a fiftieth of its scene."""
    voxel = first.scale / 50
    near = o3d.geometry.KDTreeSearchParamHybrid
    clouds, coarse, features = [], [], []
    for mesh in (first, second):
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.array(mesh.vertices)))
        cloud.normals = o3d.utility.Vector3dVector(np.array(mesh.vertex_normals))
        clouds.append(cloud)
        coarse.append(cloud.voxel_down_sample(voxel))
        coarse[-1].estimate_normals(near(2 * voxel, 30))
        features.append(registration.compute_fpfh_feature(coarse[-1], near(5 * voxel, 100)))
    if is_fast:
        option = registration.FastGlobalRegistrationOption(
            maximum_correspondence_distance=0.5 * voxel
        )
        start = registration.registration_fgr_based_on_feature_matching(*coarse, *features, option)
    else:
        checks = [
            registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            registration.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ]
        start = registration.registration_ransac_based_on_feature_matching(
            *coarse, *features, True, 1.5 * voxel, checkers=checks
        )
    to_plane = registration.TransformationEstimationPointToPlane()
    refined = registration.registration_icp(*clouds, 0.4 * voxel, start.transformation, to_plane)
    return np.array(refined.transformation)


def error(mesh: trimesh.Trimesh, found: Matrix, truth: Matrix) -> str:
    """The farthest that a vertex lands from its place, over the diagonal."""
    places = [trimesh.transform_points(mesh.vertices, matrix) for matrix in (found, truth)]
    return f"{np.linalg.norm(places[0] - places[1], axis=1).max() / mesh.scale:.0e}"


def least_processor_time(runs: int, call: Callable[[], Matrix]) -> tuple[float, Matrix]:
    times = []
    with threadpool_limits(1):
        for _ in range(runs):
            start = time.process_time()
            matrix = call()
            times.append(time.process_time() - start)
    return min(times), matrix


def main() -> None:
    """Prints the rows of two Markdown tables."""
    executables()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    o3d.utility.random.seed(0)
    name = str(min((data_dir() / "scape").glob("*.ply")).relative_to(data_dir()))
    first = decimated(name, FACES)
    truth = trimesh.transformations.rotation_matrix(2.0, [1, 2, 3], [3, 0, 1])
    peers: dict[str, Callable[..., Matrix]] = {
        "trimesh": with_trimesh,
        "Open3D, RANSAC": partial(with_open3d, is_fast=False),
        "Open3D, fast": partial(with_open3d, is_fast=True),
    }
    seconds = {"a turned copy": first.copy(), "remeshed and turned": decimated(name, FACES - 2000)}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / "first.ply", Path(folder) / "second.ply"]
        for what, second in seconds.items():
            first.export(paths[0])
            second.apply_transform(truth).export(paths[1])
            ours = isoshape("alignment", "pair", *paths)[0]
            found = ours["alignment"]
            own = f"{found['relation']}, off by {error(first, np.array(found['transform']), truth)}"
            for peer, align in peers.items():
                runs = 1 if peer == "trimesh" else 5
                theirs, matrix = least_processor_time(runs, partial(align, first, second))
                note = f"{own} against {error(first, matrix, truth)}"
                report(what, ours["seconds"], peer, theirs, note)
    for count in (10_000, 100_000):
        search = isoshape("alignment", "duplicates", count)[0]
        print(f"| {count:,} | {search['groups']:,} | {search['seconds']:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
