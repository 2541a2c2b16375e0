"""Times exact search against FAISS's flat index, and the neighbour graph on its own."""

import tempfile
from pathlib import Path

import faiss
import numpy as np
from common import best_of, isoshape, report
from numpy.typing import NDArray

K = 64
QUERIES = 20
Vectors = NDArray[np.float32]


def generate(n: int, d: int, kind: str) -> Vectors:
    """Clusters of about 20 with variance falling as 1/axis, or noise with no structure."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((n, d), dtype=np.float32)
    if kind == "clustered":
        centers = rng.standard_normal((n // 20, d), dtype=np.float32)
        vectors *= 0.25
        vectors += centers[rng.integers(len(centers), size=n)]
        vectors /= np.sqrt(np.arange(1, d + 1, dtype=np.float32))
    return vectors


def compare(folder: Path, n: int, d: int, kind: str) -> None:
    queries, vectors = np.split(generate(n + QUERIES, d, kind), [QUERIES])
    np.save(folder / "vectors.npy", vectors)
    np.save(folder / "queries.npy", queries)
    [ours] = isoshape("search", folder / "vectors.npy", folder / "queries.npy", K)
    index = faiss.IndexFlatL2(d)
    index.add(vectors)
    seconds, truth = best_of(3, lambda: [index.search(q[None], K)[1][0] for q in queries])
    found = [[hit["index"] for hit in hits[:10]] for hits in ours["hits"]]
    recall = np.mean([np.isin(t[:10], f) for t, f in zip(truth, found, strict=True)])
    what = f"{K} nearest of {n:,} x {d}, {kind}"
    note = f"recall@10 {recall:.3f}; set built in {ours['build'] * 1e3:.0f} ms"
    report(what, ours["seconds"] / QUERIES, "FAISS flat", seconds / QUERIES, note)


def graph(folder: Path, n: int, d: int) -> None:
    np.save(folder / "vectors.npy", generate(n, d, "clustered"))
    [ours] = isoshape("search", folder / "vectors.npy", K, threads=2)
    what = f"{K}-neighbour graph of {n:,} x {d}, two threads"
    note = f"insert {ours['push'] * 1e3:.1f} ms; remove {ours['remove'] * 1e3:.0f} ms"
    print(f"| {what} | {ours['seconds']:.1f} s | | | | {note} |")


def main() -> None:
    faiss.omp_set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(folder, 100_000, 128, "clustered")
        compare(folder, 100_000, 256, "clustered")
        compare(folder, 100_000, 256, "noise")
        compare(folder, 1_000_000, 256, "clustered")
        graph(folder, 100_000, 256)


if __name__ == "__main__":
    main()
