"""Prints the scale table of the library on disk. It needs about 3 GB in the temporary folder."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from common import best_of, executables, process

SHAPES = 100_000
MESHES = (1_000, 10_000)
# How many nearest shapes a search hands to the re-ranker.
CANDIDATES = 256


def stage(*arguments: object) -> dict[str, Any]:
    """Runs a stage of main.rs on all cores."""
    command = [executables()["peers"], *map(str, arguments)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return dict(json.loads(output or "{}"))


def row(what: str, result: str) -> None:
    print(f"| {what} | {result} |", flush=True)


def indexing(folder: Path, n: int) -> None:
    meshes, library = folder / f"{n}", folder / f"{n}.db"
    stage("library", "meshes", meshes, n, 2000)
    seconds, peak = process("index", meshes, "--library", library)
    again, _ = process("index", meshes, "--library", library)
    size = f"{peak / 2**20:.0f} MiB at most; {library.stat().st_size / n / 1e3:.0f} KB a shape"
    times = f"{seconds:.1f} s, {seconds / n * 1e3:.1f} ms each; {again:.2f} s with nothing to do"
    row(f"indexing {n:,} meshes of 2,000 vertices", f"{times}; {size}")


def against_faiss(folder: Path, library: Path, n: int) -> tuple[float, float, float]:
    """Our seconds for the candidates, FAISS's for the top 10, and our recall of those."""
    stage("library", "vectors", library, n, folder)
    files = folder / "vectors.npy", folder / "queries.npy"
    ours = stage("search", *files, CANDIDATES)
    vectors, queries = map(np.load, files)
    index = faiss.IndexFlatL2(vectors.shape[1])
    index.add(vectors)
    seconds, truth = best_of(3, lambda: [index.search(q[None], 10)[1][0] for q in queries])
    found = [[hit["index"] for hit in hits[:10]] for hits in ours["hits"]]
    recall = np.mean([np.isin(t, f) for t, f in zip(truth, found, strict=True)])
    return ours["seconds"] / len(queries), seconds / len(queries), float(recall)


def searching(folder: Path, library: Path) -> None:
    whole = stage("library", "search", library)
    for n in (SHAPES, 10 * SHAPES):
        scan, theirs, recall = against_faiss(folder, library, n)
        # Re-ranking reads a fixed number of lists, so the larger graph need not be built.
        ours = whole["seconds"] if n == SHAPES else scan + whole["rerank"]
        note = "" if n == SHAPES else f", with the re-ranking timed at {SHAPES:,}"
        times = f"{ours * 1e3:.1f} ms, of which {scan * 1e3:.1f} ms searching"
        ratios = f"the search is {theirs / scan:.1f}x that, and both steps {theirs / ours:.1f}x"
        peer = f"FAISS's flat index takes {theirs * 1e3:.1f} ms: {ratios}; recall@10 {recall:.3f}"
        row(f"search and re-rank, {n:,} shapes{note}", f"{times}. {peer}")


def main() -> None:
    faiss.omp_set_num_threads(1)
    print("| what | result |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for n in MESHES:
            indexing(folder, n)
        library = folder / "generated.db"
        built = stage("library", "build", library, SHAPES)
        row(f"the neighbour graph of {SHAPES:,} shapes", f"{built['graph']:.1f} s")
        searching(folder, library)
        stage("library", "meshes", folder / "new", 3, 10_000)
        meshes = list((folder / "new").iterdir())
        query = min(process("query", mesh, "--library", library)[0] for mesh in meshes)
        row(f"`query` as a process, 10,000 vertices, {SHAPES:,} shapes", f"{query:.2f} s")
        add = min(stage("library", "insert", library, mesh)["seconds"] for mesh in meshes)
        row(f"opening {SHAPES:,} shapes and adding one", f"{add:.2f} s")


if __name__ == "__main__":
    main()
