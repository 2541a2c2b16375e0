"""k-means and Gaussian mixtures beside scikit-learn, on wave kernel signatures of real meshes."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import best_of, data_dir, isoshape, report
from lapy import Solver, TriaMesh
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin_min
from sklearn.mixture import GaussianMixture

Array = NDArray[Any]
PEER = "scikit-learn"


def signatures() -> Array:
    """20,000 x 100: the WKS of 20 or so SHREC'10 meshes, each row at unit length."""
    parts = []
    for path in sorted((data_dir() / "shrec10").rglob("*.off"))[::9]:
        values, vectors = Solver(TriaMesh.read_off(str(path)), lump=True).eigs(k=101)
        logs = np.log(values[1:])
        energies, step = np.linspace(logs[0], logs[-1], 100, retstep=True)
        filters = np.exp(-0.5 * ((logs[:, None] - energies) / (6 * step)) ** 2)
        wks = vectors[:, 1:] ** 2 @ (filters / filters.sum(0))
        parts.append(wks / np.linalg.norm(wks, axis=1, keepdims=True))
    return np.concatenate(parts)[:20_000].astype(np.float32)


def inertia(points: Array, words: Array) -> float:
    """The mean squared distance to the nearest word."""
    return float(np.mean(pairwise_distances_argmin_min(points, words)[1] ** 2))


def soft_bag(points: Array, words: Array) -> Array:
    """The mean Gaussian vote. The width does not change the time."""
    costs = euclidean_distances(points, words, squared=True)
    votes = np.exp(costs.min(1, keepdims=True) - costs)
    return np.asarray((1 / votes.sum(1)) @ votes / len(points))


def codebooks(folder: Path, points: Array, k: int, seeds: int) -> None:
    """Mean time and inertia over some seeds, then the time of one bag."""
    runs = []
    for seed in range(seeds):
        ours = isoshape("encoding", folder, k, "kmeans", seed)[0]
        words = np.load(folder / "means.npy")
        theirs, model = best_of(1, partial(KMeans(k, random_state=seed).fit, points))
        ratio = inertia(points, words) / inertia(points, model.cluster_centers_)
        runs.append((ours["fitting"], theirs, ratio))
    fitting, theirs, ratio = np.mean(runs, axis=0)
    note = f"inertia {ratio:.4f} of the peer's"
    report(f"k-means, 20,000 x 100, {k} words", fitting, PEER, theirs, note)
    theirs, _ = best_of(5, partial(soft_bag, points[:10_000], words))
    report(f"soft bag, 10,000 x 100, {k} words", ours["encoding"], PEER, theirs)


def mixtures(folder: Path, points: Array, k: int) -> None:
    """Time and log-likelihood of a fit, then the time of one super vector."""
    ours = isoshape("encoding", folder, k, "gmm", 0)[0]
    model = GaussianMixture(k, covariance_type="diag", random_state=0)
    theirs, _ = best_of(1, partial(model.fit, points))
    their_score = model.score(points.astype(float))
    encoding, _ = best_of(3, lambda: model.predict_proba(points[:5000]).T @ points[:5000])
    model.weights_ = np.load(folder / "priors.npy").astype(float)
    model.means_ = np.load(folder / "means.npy").astype(float)
    model.precisions_cholesky_ = 1 / np.load(folder / "deviations.npy").astype(float)
    note = f"log-likelihood {model.score(points.astype(float)):.2f} against {their_score:.2f}"
    size = f"{points.shape[1]}, {k:,} components"
    report(f"GMM, 20,000 x {size}", ours["fitting"], PEER, theirs, note)
    report(f"super vector, 5,000 x {size}", ours["encoding"], PEER, encoding)


def main() -> None:
    """Prints the rows of a Markdown table."""
    points = signatures()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "points.npy", points)
        codebooks(folder, points, 64, seeds=5)
        codebooks(folder, points, 512, seeds=1)
        mixtures(folder, points, 32)
        np.save(folder / "points.npy", points[:, :64])
        mixtures(folder, points[:, :64].copy(), 256)


if __name__ == "__main__":
    main()
