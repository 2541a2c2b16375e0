"""PCA beside scikit-learn, LMNN and ITML beside metric-learn, and every learner at scale.

Usage: learning.py [pca]. It needs a C++ compiler, to measure the core's peak.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import best_of, data_dir, isoshape, report
from metric_learn import LMNN, ITML_Supervised
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import StandardScaler
from spectrum import WORK, run_cpp

Array = NDArray[Any]


def fit(method: str, views: Array, classes: Array, *rest: int) -> tuple[float, Array, str]:
    """isoshape's time, mapped items and peak memory. The class -1 means no label."""
    with tempfile.TemporaryDirectory() as name:
        np.save(Path(name, "items.npy"), views)
        np.save(Path(name, "classes.npy"), classes)
        result = isoshape("learning", name, method, *rest)[0]
        return result["seconds"], np.load(Path(name, "mapped.npy")), result["peak"]


def mean_average_precision(items: Array, classes: Array) -> float:
    """In percent, with every item a query against the others."""
    distances = euclidean_distances(items)
    np.fill_diagonal(distances, np.inf)
    hits = classes[distances.argsort(1)[:, :-1]] == classes[:, None]
    precisions = hits.cumsum(1) / np.arange(1, len(items))
    return float(100 * np.mean((precisions * hits).sum(1) / hits.sum(1)))


def humans() -> tuple[Array, Array, Array]:
    """Items standardised and whitened to 30 dimensions, classes, and the first 4 of each class."""
    table = np.loadtxt(data_dir() / "features/humans.csv", delimiter=",", skiprows=1)
    classes = table[:, -1].astype(np.int64)
    train = np.array([np.sum(classes[:i] == c) < 4 for i, c in enumerate(classes)])
    items = StandardScaler().fit_transform(table[:, :-1])
    return PCA(30, whiten=True, svd_solver="full").fit_transform(items), classes, train


def learners() -> None:
    """Time and held-out mAP."""
    items, classes, train = humans()
    peers = {"lmnn": LMNN(n_neighbors=3), "itml": ITML_Supervised(random_state=0)}
    for method, peer in peers.items():
        ours, mapped, _ = fit(method, items[None], np.where(train, classes, -1))
        theirs, _ = best_of(1, partial(peer.fit, items[train], classes[train]))
        a, b = (
            mean_average_precision(x[~train], classes[~train])
            for x in (mapped, peer.transform(items))
        )
        note = f"held-out mAP {a:.1f} against {b:.1f}"
        report(f"{method.upper()}, 160 x 30", ours, "metric-learn", theirs, note)


def principal_components(n: int, d: int, k: int, limits: dict[str, float]) -> None:
    """Time, and the variance kept, of columns whose spread falls slowly."""
    items = np.random.default_rng(0).standard_normal((n, d)) / np.arange(1, d + 1) ** 0.5
    ours, mapped, _ = fit("pca", items[None], np.full(n, -1), k)
    theirs, model = best_of(5, partial(PCA(k, random_state=0).fit, items))
    ratio = mapped.var(0).sum() / model.transform(items).var(0).sum()
    note = f"variance {ratio:.4f} of the peer's"
    if min(n, d) <= 1000:
        # The exact method needs one triangle of the smaller product, at four numbers a register.
        products = n * d * (min(n, d) + 1) / 2 / 4
        note += f"; multiply-adds alone {products / limits['products'] * 1e3:.1f} ms"
        note += f", reading alone {items.nbytes / limits['memory'] * 1e3:.1f} ms"
    report(f"PCA, {n:,} x {d:,} to {k}", ours, "scikit-learn", theirs, note)


def at_scale() -> None:
    """200 overlapping classes under correlated noise, scored on 2,000 further items."""
    rng = np.random.default_rng(0)
    classes = np.arange(22_000) % 200
    noise = rng.standard_normal((22_000, 100)) @ rng.standard_normal((100, 100))
    items = 2 * rng.standard_normal((200, 100))[classes] + noise
    items += 2 * rng.standard_normal(items.shape)
    score = partial(mean_average_precision, classes=classes[20_000:])
    known = np.where(np.arange(22_000) < 20_000, classes, -1)
    for method in ("whitening", "itml", "mfml", "lmnn"):
        seconds, mapped, peak = fit(method, items[None], known)
        note = f"mAP {score(items[20_000:]):.1f} to {score(mapped[20_000:]):.1f}"
        note += f"; peak memory {peak}"
        print(f"| {method}, 20,000 x 100 | {seconds:.1f} s | | | | {note} |", flush=True)


def main() -> None:
    """Prints the rows of a Markdown table."""
    if sys.argv[1:] != ["pca"]:
        at_scale()
        learners()
    WORK.mkdir(parents=True, exist_ok=True)
    limits = run_cpp("limits")
    for size in ((100_000, 100, 30), (600, 65_000, 50), (5000, 3000, 50), (5000, 3000, 250)):
        principal_components(*size, limits)


if __name__ == "__main__":
    main()
