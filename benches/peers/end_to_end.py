"""From 20 full-resolution files to distances: the command line beside the Python stack.

The stack computes MfML's three features with libigl, SciPy's eigsh, NumPy and scikit-learn. Its
imports are not timed; isoshape is timed as a whole process.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import igl
import numpy as np
from common import best_of, data_dir, executables, report
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances

Array = NDArray[np.float64]
# About 10,000 vertices on average.
MESHES = {"camel": 2, "cat": 6, "head": 2, "horse": 10}
# As many rows of each shape as isoshape gives its codebooks.
SAMPLE_ROWS = 320


def signatures(path: Path) -> tuple[Array, list[Array], Array]:
    """Vertex areas, WKS and siHKS, and ShapeDNA."""
    vertices, faces = igl.read_triangle_mesh(str(path))
    vertices /= np.sqrt(igl.doublearea(vertices, faces).sum() / 2)
    mass = igl.massmatrix(vertices, faces, igl.MASSMATRIX_TYPE_BARYCENTRIC)
    values, vectors = eigsh(-igl.cotmatrix(vertices, faces), 100, mass, sigma=-0.01)
    squares, logs = vectors**2, np.log(np.abs(values[1:]))
    energies = np.linspace(logs[0], logs[-1] / 1.02, 100)
    bands = np.exp(-((energies - logs[:, None]) ** 2) / (2 * (6 * np.diff(energies)[0]) ** 2))
    wks = squares[:, 1:] @ (bands / bands.sum(0))
    times = 2 ** (0.9 + 0.2 * np.arange(97)) / 40_000
    heat = np.log(squares @ np.exp(-np.outer(np.abs(values), times)))
    sihks = np.abs(np.fft.rfft(np.diff(heat), axis=1))[:, 1:]
    rows = [x / np.linalg.norm(x, axis=1, keepdims=True) for x in (wks, sihks)]
    return mass.diagonal(), rows, values[1:41]


def bags(areas: list[Array], rows: list[Array]) -> Array:
    rng = np.random.default_rng(0)
    picks = [rng.choice(len(a), SAMPLE_ROWS, p=a / a.sum()) for a in areas]
    sample = np.vstack([x[pick] for x, pick in zip(rows, picks, strict=True)])
    words = KMeans(64, n_init=1, random_state=0).fit(sample).cluster_centers_
    width = np.median(euclidean_distances(sample, words, squared=True).min(1))

    def bag(area: Array, x: Array) -> Array:
        squares = euclidean_distances(x, words, squared=True)
        votes = np.exp((squares.min(1, keepdims=True) - squares) / (2 * width))
        return np.asarray((area / votes.sum(1)) @ votes)

    return np.array([bag(area, x) for area, x in zip(areas, rows, strict=True)])


def python_stack(folder: Path) -> Array:
    shapes = [signatures(path) for path in sorted(folder.iterdir())]
    areas = [shape[0] for shape in shapes]
    views = [bags(areas, [shape[1][v] for shape in shapes]) for v in range(2)]
    views.append(np.array([shape[2] for shape in shapes]))
    views = [PCA(len(shapes) - 1).fit_transform(view) for view in views]
    return np.asarray(pdist(np.hstack([view / np.sqrt(view.var(0).sum()) for view in views])))


def main() -> None:
    binary = executables()["isoshape"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "shapes")
        folder.mkdir()
        for model, count in MESHES.items():
            for path in sorted((data_dir() / "poses" / model).glob("*.obj"))[:count]:
                shutil.copy(path, folder)

        def ours(recipe: str, threads: int) -> float:
            command = [binary, "distances", str(folder), "--out", f"{scratch}/d.npy"]
            command += ["--recipe", recipe, "--threads", str(threads)]
            return best_of(2, lambda: subprocess.run(command, capture_output=True, check=True))[0]

        theirs, _ = best_of(2, lambda: python_stack(folder))
        for recipe in ("default", "mfml"):
            one, two = ours(recipe, 1), ours(recipe, 2)
            note = f"{one / two:.2f}x faster on two threads"
            report(f"`distances --recipe {recipe}`", one, "the Python stack", theirs, note)


if __name__ == "__main__":
    main()
