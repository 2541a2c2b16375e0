"""Reading speed against trimesh, from a cached file to vertices and faces, on one thread.

Usage: reading.py [SUBDIVISIONS]. The mesh is the largest of poses/, by default subdivided once.
trimesh writes every file, and reads with its own processing turned off. The floor is the time to
read the file into memory and fill as many bytes as the mesh takes, converting and checking nothing.
"""

import math
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import trimesh
from common import best_of, data_dir, isoshape, report

FORMS: list[tuple[str, str, dict[str, Any]]] = [
    ("OFF", "text.off", {}),
    ("OBJ", "text.obj", {}),
    ("PLY, text", "text.ply", {"encoding": "ascii"}),
    ("STL, text", "text.stl", {"file_type": "stl_ascii"}),
    ("PLY, binary", "binary.ply", {}),
    ("STL, binary", "binary.stl", {}),
    ("GLB", "binary.glb", {}),
]


def load(path: Path) -> trimesh.Trimesh:
    """The file's one mesh, without the copy that joining a scene would make."""
    (mesh,) = trimesh.load_scene(path, process=False).geometry.values()
    assert isinstance(mesh, trimesh.Trimesh)
    return mesh


def main() -> None:
    source = max((data_dir() / "poses").rglob("*.obj"), key=lambda path: path.stat().st_size)
    original = trimesh.load_mesh(source, process=False)
    mesh = trimesh.Trimesh(original.vertices, original.faces)
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else 1):
        mesh = mesh.subdivide()
    print(f"| {len(mesh.faces):,} triangles | isoshape | peer | its time | ratio | note |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for name, file, options in FORMS:
            path = Path(folder) / file
            mesh.export(path, **options)
            (ours,) = isoshape("reading", path)
            seconds, theirs = best_of(9, partial(load, path))
            assert ours["triangles"] == len(theirs.faces)
            assert math.isclose(ours["area"], theirs.area, rel_tol=1e-6)
            rate = f"{path.stat().st_size / ours['seconds'] / 1e6:.0f} MB/s"
            note = f"{rate}; floor {ours['floor'] * 1e3:.2f} ms"
            report(name, ours["seconds"], "trimesh", seconds, note)


if __name__ == "__main__":
    main()
