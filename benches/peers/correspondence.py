"""`match` beside pyFM with ZoomOut, on one thread; and how its time and memory grow.

The lions have 5,000 vertices in one order, which gives the errors. Neither side uses that order.
isoshape's time is that of the whole command, with reading and writing.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from common import best_of, data_dir, process, report
from numpy.typing import NDArray
from pyFM.functional import FunctionalMapping
from pyFM.mesh import TriMesh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

Indices = NDArray[np.int64]
PAIRS = [(1, 2), (3, 4), (6, 7), (8, 9)]


def with_pyfm(first: trimesh.Trimesh, second: trimesh.Trimesh) -> Indices:
    """WKS, a map of 20 x 20 with an orientation term, and ZoomOut to 100 in steps of 5."""
    # pyFM maps the vertices of its second mesh to its first.
    meshes = [TriMesh(mesh.vertices, mesh.faces, area_normalize=True) for mesh in (second, first)]
    model = FunctionalMapping(*meshes)
    model.preprocess(descr_type="WKS", subsample_step=5, k_process=100, k_descr=100)
    model.fit(K=(20, 20), w_orient=1)
    return np.asarray(model.get_p2p(model.zoomout_refine(nit=16, step=5), n_jobs=1))


def with_isoshape(
    first: trimesh.Trimesh, second: trimesh.Trimesh, runs: int
) -> tuple[float, int, Indices]:
    """The shortest time in seconds, its peak bytes, and the map."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first.export(folder / "a.ply")
        second.export(folder / "b.ply")
        command = ["match", "a.ply", "b.ply", "--out", "m.npy", "--threads", 1]
        seconds, peak = min(process(*command, cwd=folder) for _ in range(runs))
        return seconds, peak, np.load(folder / "m.npy")


def error(second: trimesh.Trimesh, found: Indices) -> float:
    """The mean distance along edges from the right vertex, x 100 over the root of the area."""
    count = len(second.vertices)
    edges = csr_array((second.edges_unique_length, second.edges_unique.T), shape=(count, count))
    sample = np.arange(0, count, 20)
    distances = dijkstra(edges, directed=False, indices=sample)
    misses = distances[np.arange(len(sample)), found[sample]]
    return float(100 * misses.mean() / np.sqrt(second.area))


def lion(pose: int) -> trimesh.Trimesh:
    mesh = trimesh.load_mesh(data_dir() / f"poses/lion/lion-{pose:02}.obj", process=False)
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(pose).random(3))
    return mesh.apply_transform(turn)


def main() -> None:
    """Prints the rows of two Markdown tables."""
    for a, b in PAIRS:
        first, second = lion(a), lion(b)
        ours, _, own_map = with_isoshape(first, second, 5)
        theirs, their_map = best_of(2, partial(with_pyfm, first, second))
        note = f"error {error(second, own_map):.1f} against {error(second, their_map):.1f}"
        report(f"lions {a} and {b}", ours, "pyFM", theirs, note)
    poses = [data_dir() / f"poses/horse/horse-0{pose}.obj" for pose in (1, 2)]
    first, second = (trimesh.load_mesh(path, process=False) for path in poses)
    for _ in range(3):
        first, second = first.subdivide(), second.subdivide()
        seconds, peak, own_map = with_isoshape(first, second, 2)
        print(f"| {len(own_map):,} | {seconds:.2f} s | {peak / 2**20:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
