"""The eigensolver beside Spectra and SciPy, and the Laplacian and geodesics beside their peers.

Usage: spectrum.py [SECTION...]. The default is every section but `thousand` and `million`.
It needs a C++ compiler and the headers of Spectra and Eigen.
"""

import functools
import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import igl
import numpy as np
import potpourri3d
import robust_laplacian
from common import ROOT, best_of, data_dir, isoshape, report
from lapy import Solver, TriaMesh
from scipy.sparse.linalg import eigsh

Result = dict[str, Any]
WORK = ROOT / "target" / "peers-spectrum"
GENERATED = [5_000, 10_000, 25_000]


def run_cpp(name: str, *arguments: object) -> Result:
    """Runs a C++ program of this folder, after compiling it if it has changed."""
    source, program = Path(__file__).with_name(f"{name}.cpp"), WORK / name
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = ["-O3", "-march=native", "-DNDEBUG", "-I/usr/include/eigen3"]
        subprocess.run(["c++", *flags, source, "-o", program], check=True)
    return json.loads(subprocess.check_output([program, *map(str, arguments)]))


@functools.cache
def mesh(source: Path | int) -> Path:
    """An OFF file that both sides read: a repaired mesh, or a creature of that many vertices."""
    path = WORK / f"{Path(str(source)).stem}.off"
    isoshape("spectrum", "prepare", source, path)
    return path


def poses() -> list[Path]:
    """The full-resolution meshes."""
    return sorted((data_dir() / "poses").rglob("*.obj"))


def sample() -> list[Path]:
    """One of those from each folder."""
    return [mesh(path) for path in {path.parent: path for path in poses()[::-1]}.values()]


def horse() -> Path:
    """The mesh of the single rows, with 8,431 vertices."""
    return mesh(data_dir() / "poses/horse/horse-01.obj")


@functools.cache
def ours(
    path: Path,
    k: int = 100,
    tolerance: object = "default",
    runs: int = 3,
    laplacian: str = "cotan",
    mass: str = "lumped",
    threads: int = 1,
) -> Result:
    """isoshape's time and eigenvalues."""
    arguments = (path, runs, k, tolerance, laplacian, mass)
    return isoshape("spectrum", "solve", *arguments, threads=threads)[0]


@functools.cache
def spectra(path: Path, k: int = 100, tolerance: float = 1e-8, runs: int = 3) -> Result:
    """Spectra's time and eigenvalues, at the better of two basis sizes."""
    sizes = {max(3 * k // 2, 20), 2 * k + 1}
    results = [run_cpp("spectra", path, runs, k, tolerance, size) for size in sizes]
    return min(results, key=lambda result: result["seconds"])


def difference(values: list[float], truth: list[float]) -> float:
    """The largest relative difference of the eigenvalues that are not zero modes."""
    return max(abs(a - b) / a for a, b in zip(values, sorted(truth), strict=True) if a > 0)


def compare(
    what: str, mine: list[Result], peer: str, theirs: list[Result], note: str = ""
) -> float:
    """Prints the geometric means of both sides; returns the worst difference of eigenvalues."""
    pairs = zip(mine, theirs, strict=True)
    worst = max(difference(a["eigenvalues"], b["eigenvalues"]) for a, b in pairs)
    a, b = (geometric_mean(result["seconds"] for result in side) for side in (mine, theirs))
    report(what, a, peer, b, f"{note}eigenvalues differ by {worst:.0e}")
    return worst


def headline() -> None:
    """100 pairs of every full-resolution mesh and of generated ones."""
    paths = [mesh(source) for source in (*poses(), *GENERATED)]
    what, theirs = f"100 pairs, {len(paths)} meshes", [spectra(path) for path in paths]
    compare(f"{what}, 1e-8", [ours(path, tolerance=1e-8) for path in paths], "Spectra", theirs)
    default = [ours(path) for path in paths]
    compare(f"{what}, default tolerance", default, "Spectra at 1e-8", theirs)
    delaunay = geometric_mean(ours(path, laplacian="delaunay")["seconds"] for path in paths)
    cotan = geometric_mean(result["seconds"] for result in default)
    report(f"{what}, delaunay", delaunay, "our cotan", cotan, f"{delaunay / cotan - 1:+.0%}")
    paths = sample() + [mesh(vertices) for vertices in GENERATED]
    matched = [spectra(path, tolerance=1e-4) for path in paths]
    what = f"100 pairs, {len(paths)} meshes, default tolerance"
    compare(what, [ours(path) for path in paths], "Spectra at 1e-4", matched)


def size(vertices: int, k: int, runs: int) -> None:
    """One generated mesh at both tolerances."""
    path = mesh(vertices)
    for tolerance in ("default", 1e-8):
        mine = ours(path, k, tolerance, runs)
        note = f"peak {mine['peak'] / 2**30:.1f} GiB; " if vertices * k >= 10**7 else ""
        what = f"{k:,} pairs, {vertices:,} vertices, {tolerance}"
        compare(what, [mine], "Spectra at 1e-8", [spectra(path, k, runs=runs)], note)


def sizes() -> None:
    """Other numbers of pairs and of vertices."""
    for k, runs in [(10, 9), (30, 5), (300, 1)]:
        size(10_000, k, runs)
    for vertices, runs in [(250, 20), (1_000, 9), (100_000, 1)]:
        size(vertices, 100, runs)


def scipy_eigsh(path: Path) -> Result:
    """libigl's matrices in SciPy's solver."""
    vertices, faces = igl.read_triangle_mesh(str(path))

    def solve() -> list[float]:
        mass = igl.massmatrix(vertices, faces, igl.MASSMATRIX_TYPE_BARYCENTRIC)
        return list(eigsh(-igl.cotmatrix(vertices, faces), 100, mass, sigma=-1 / mass.sum())[0])

    return dict(zip(("seconds", "eigenvalues"), best_of(1, solve), strict=True))


def lapy(path: Path) -> Result:
    """LaPy with its default, the consistent mass."""
    surface = TriaMesh(*igl.read_triangle_mesh(str(path)))
    seconds, (values, _) = best_of(2, lambda: Solver(surface).eigs(100))
    return {"seconds": seconds, "eigenvalues": list(values)}


def python() -> None:
    """The Python packages. Fails unless SciPy's eigenvalues are ours to 1e-8."""
    paths = sample()
    mine = [ours(path, tolerance=1e-8) for path in paths]
    what = f"100 pairs, {len(paths)} meshes, 1e-8"
    if compare(what, mine, "libigl + eigsh", [scipy_eigsh(path) for path in paths]) > 1e-8:
        sys.exit("the eigenvalues differ from SciPy's")
    path = horse()
    mine = [ours(path, tolerance=1e-8, mass="consistent")]
    compare("100 pairs, horse, consistent mass, 1e-8", mine, "LaPy", [lapy(path)])

    vertices, faces = igl.read_triangle_mesh(str(path))
    seconds, (stiffness, mass) = best_of(
        3, lambda: robust_laplacian.mesh_laplacian(vertices, faces)
    )
    truth = eigsh(stiffness, 100, mass, sigma=-1 / mass.sum())[0]
    worst = difference(ours(path, laplacian="delaunay")["eigenvalues"], list(truth))
    time = isoshape("spectrum", "laplacian", path)[0]["seconds"]
    note = f"eigenvalues differ by {worst:.0e}"
    report("Delaunay Laplacian, horse", time, "robust_laplacian", seconds, note)

    def heat(sources: int) -> list[Any]:
        solver = potpourri3d.MeshHeatMethodDistanceSolver(vertices, faces)
        return [solver.compute_distance(source) for source in range(sources)]

    for sources in (1, 200):
        seconds, rows = best_of(2, functools.partial(heat, sources))
        result = isoshape("spectrum", "geodesics", path, sources)[0]
        note = f"distances differ by {np.abs(rows[0] - result['first']).mean() / rows[0].max():.2%}"
        what = f"geodesics from {sources} of the horse's vertices"
        report(what, result["seconds"], "potpourri3d", seconds, note)


def threads() -> None:
    """Two threads beside one."""
    paths = [mesh(path) for path in poses()]
    one, two = (isoshape("spectrum", "batch", *paths, threads=n)[0]["seconds"] for n in (1, 2))
    report(f"100 pairs, batch of {len(paths)}, two threads", two, "one thread", one)
    for vertices in (25_000, 100_000):
        single, both = ([ours(mesh(vertices), threads=n)] for n in (1, 2))
        compare(f"100 pairs, {vertices:,} vertices, two threads", both, "one thread", single)


def thousand() -> None:
    """Spectra takes a minute or so."""
    size(10_000, 1_000, 1)


def million() -> None:
    """Spectra takes minutes."""
    size(1_000_000, 100, 1)
    single, both = ([ours(mesh(1_000_000), runs=1, threads=n)] for n in (1, 2))
    compare("100 pairs, 1,000,000 vertices, two threads", both, "one thread", single)


def phases() -> None:
    """Each phase beside the time that its arithmetic or its data would take alone."""
    limits = run_cpp("limits")
    print(
        f"\nA core does {limits['products'] / 1e9:.1f} G 256-bit multiply-adds a second, and reads"
        f" {limits['cache'] / 1e9:.0f} GB/s from cache and {limits['memory'] / 1e9:.0f} GB/s from"
        " memory. For 100 pairs of the horse at the default tolerance, in ms:\n"
    )
    print("| phase | time | arithmetic floor | cache floor |\n| --- | --- | --- | --- |")
    rows: Any = isoshape("spectrum", "phases", horse())[0]
    total: Result = {key: sum(r[key] for r in rows) for key in ("seconds", "products", "bytes")}
    for row in [*rows, {"name": "all", **total}]:
        times = row["seconds"], row["products"] / limits["products"], row["bytes"] / limits["cache"]
        cells = " | ".join(f"{time * 1e3:.2f}" if time else "" for time in times)
        print(f"| {row['name']} | {cells} |")


def main() -> None:
    """Prints the sections that the command line names."""
    sections = {
        f.__name__: f for f in (headline, sizes, python, threads, thousand, million, phases)
    }
    names = sys.argv[1:] or [name for name in sections if name not in ("thousand", "million")]
    if not set(names) <= set(sections):
        sys.exit(f"the sections are {', '.join(sections)}")
    WORK.mkdir(parents=True, exist_ok=True)
    print("| what | isoshape | peer | its time | ratio | note |\n" + "| --- " * 6 + "|")
    for name, section in sections.items():
        if name in names:
            section()


if __name__ == "__main__":
    main()
