"""Times the retrieval measures against vectorised NumPy, and checks that they agree."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from common import best_of, isoshape, report
from numpy.typing import NDArray


def measures(distances: NDArray[np.float64], classes: NDArray[np.int64], tied: bool) -> list[float]:
    """NN, FT, ST, E, DCG and mAP, for classes of one size and distances above 0."""
    n = len(classes)
    # Ties go to the lower index, which takes the slower, stable sort.
    order = np.argsort(distances, axis=1, stable=tied)[:, 1:]
    ranks = np.nonzero(classes[order] == classes[:, None])[1].reshape(n, -1) + 1
    r, page = ranks.shape[1], min(32, n - 1)
    gains = 1 / np.log2(np.maximum(np.arange(n), 2))
    values = [
        ranks[:, 0] == 1,
        ranks <= r,
        ranks <= 2 * r,
        2 * (ranks <= page).sum(axis=1) / (page + r),
        gains[ranks].sum(axis=1) / gains[1 : r + 1].sum(),
        np.arange(1, r + 1) / ranks,
    ]
    return [float(value.mean()) for value in values]


def main() -> None:
    rng = np.random.default_rng(0)
    cases = [(600, 20, 0.7), (4000, 20, 0.7), (4000, 400, 1.5), (4000, 2000, 1.5)]
    for (n, size, noise), tied in product(cases, (False, True)):
        classes = rng.permutation(n) // size
        points = rng.normal(size=(n // size, 16))[classes]
        points += noise * rng.normal(size=points.shape)
        distances = np.stack([np.linalg.norm(points - p, axis=1) for p in points])
        if tied:
            distances = np.ceil(distances)
        with tempfile.TemporaryDirectory() as folder:
            matrix, labels = Path(folder, "d.npy"), Path(folder, "labels.csv")
            np.save(matrix, distances)
            labels.write_text("".join(f"{i},c{c}\n" for i, c in enumerate(classes)))
            [ours] = isoshape("scoring", matrix, labels)
        seconds, theirs = best_of(5, partial(measures, distances, classes, tied))
        np.testing.assert_allclose(ours["measures"], theirs, atol=1e-9)
        what = f"score {n:,} items in classes of {size:,}" + (", whole distances" if tied else "")
        report(what, ours["seconds"], "NumPy", seconds, f"same scores; FT {theirs[1]:.2f}")


if __name__ == "__main__":
    main()
