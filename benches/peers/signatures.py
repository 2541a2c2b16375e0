"""HKS and WKS beside pyFM, from the same 100 eigenpairs of a real mesh at unit area."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from common import best_of, data_dir, isoshape, report
from lapy import Solver, TriaMesh
from pyFM.signatures import auto_HKS, auto_WKS


def main() -> None:
    """Prints the rows of a Markdown table."""
    mesh = trimesh.load_mesh(data_dir() / "poses/horse/horse-01.obj", process=False)
    solver = Solver(TriaMesh(mesh.vertices / np.sqrt(mesh.area), mesh.faces), lump=True)
    values, vectors = solver.eigs(k=100)
    vectors = np.ascontiguousarray(vectors)
    peers = {"HKS": partial(auto_HKS, scaled=False), "WKS": auto_WKS}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "values.npy", values)
        np.save(folder / "vectors.npy", vectors)
        np.save(folder / "masses.npy", solver.mass.diagonal())
        ours = isoshape("signatures", folder)[0]
        for kind, peer in peers.items():
            theirs, expected = best_of(5, partial(peer, values, vectors, 100))
            error = np.abs(np.load(folder / f"{kind}.npy") / expected - 1).max()
            what = f"{kind}, {len(vectors):,} vertices x 100"
            report(what, ours[kind], "pyFM", theirs, f"within {error:.0e} of the peer")


if __name__ == "__main__":
    main()
