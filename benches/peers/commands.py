"""Times every command as a process, at a usual size and at ten times that, on two threads.

The shapes are bent, lumpy rings, written by trimesh: no setting was chosen on anything like them.
"""

import shlex
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from common import process

# Each is a command at the scale 1 or 10, with the power of the scale by which its job grows.
ONE_MESH = [
    ("inspect mesh.obj", 1),
    ("spectrum mesh.obj --out spectra", 1),
    ("describe mesh.obj --descriptor wks --out wks.npy", 1),
    ("describe mesh.obj --descriptor wks --out wks.csv", 1),
    ("describe mesh.obj --descriptor wks --out wks.ply", 1),
    ("describe mesh.obj --descriptor geodesic-balls --out balls.npy", 1),
    ("describe mesh.obj --descriptor local-moments --out moments.npy", 1),
    ("compare mesh.obj mesh.stl", 1),
]
FOLDER = [
    ("distances shapes --out D.npy", 1),
    ("evaluate shapes --train-fraction 0.6 --runs 2 --report scores.html", 1),
    ("rerank D.npy --method diffusion --out R.npy", 2),
    ("rerank D.npy --method reciprocal --out R.txt", 2),
    ("score D.npy --labels folders", 2),
    ("score R.txt --labels folders", 2),
    ("index shapes --library A.db --labels folders", 1),
    ("index shapes --library A.db", 1),
    ("query mesh.obj --library A.db --report hits.html", 1),
    ("duplicates --library A.db", 1),
    ("info --check --library A.db", 1),
    ("export --library A.db --out V.csv", 1),
    ("refit --library A.db", 1),
    ("index shapes --model A.db --library B.db", 1),
    ("merge B.db --library C.db", 1),
    ("remove 0/0.ply --library A.db", 1),
]
VERTICES, SHAPES, CLASS = 10_000, 200, 20


def tube(kind: int, pose: int, vertices: int) -> trimesh.Trimesh:
    """A closed tube whose lumps depend on `kind`, around a curve that depends on `pose`."""
    around = round((vertices / 8) ** 0.5)
    along = vertices // around
    t = np.linspace(0, 2 * np.pi, along, endpoint=False)[:, None]
    lumps, bends = np.random.default_rng(kind), np.random.default_rng([kind, pose])
    radius = lumps.uniform(0.08, 0.2) * np.exp(
        sum(lumps.normal(0, 0.2) * np.sin(k * t + lumps.uniform(0, 7)) for k in range(1, 7))
    )
    curve = np.hstack([np.cos(t), np.sin(t), 0 * t])
    curve += sum(bends.normal(0, 0.04, 3) * np.sin(k * t + bends.uniform(0, 7)) for k in (2, 3))
    side = np.cross(np.roll(curve, -1, 0) - np.roll(curve, 1, 0), [0, 0, 1])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, around, endpoint=False)[:, None, None]
    points = curve + radius * (np.cos(angle) * side + np.sin(angle) * [0, 0, 1])
    a = np.arange(around * along).reshape(around, along)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return trimesh.Trimesh(points.reshape(-1, 3), faces, process=False)


def prepare(folder: Path, scale: int) -> None:
    folder.mkdir()
    for pose, name in enumerate(["mesh.obj", "mesh.stl"]):
        tube(0, CLASS + pose, VERTICES * scale).export(folder / name)
    for kind in range(SHAPES * scale // CLASS):
        (folder / f"shapes/{kind}").mkdir(parents=True)
        for pose in range(CLASS):
            tube(kind, pose, 2000).export(folder / f"shapes/{kind}/{pose}.ply")


def main() -> None:
    print("| command | usual | ten times | growth | the job's growth |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name) / str(scale) for scale in (1, 10)]
        for folder in folders:
            prepare(folder, int(folder.name))
        for command, power in ONE_MESH + FOLDER:
            runs = [process(*shlex.split(command), "--threads", 2, cwd=it) for it in folders]
            cells = [f"{seconds:.3f} s, {peak / 2**20:.0f} MiB" for seconds, peak in runs]
            cells += [f"{runs[1][0] / runs[0][0]:.1f}x", f"{10**power}x"]
            print(f"| `{command}` | {' | '.join(cells)} |", flush=True)
        seconds, peak = process("demo", "--threads", 2, cwd=folders[0])
        print(f"| `demo` | {seconds:.3f} s, {peak / 2**20:.0f} MiB | | | |")


if __name__ == "__main__":
    main()
