"""Compiles the examples as a stranger would: from packages, in crates outside the workspace.

`--run` also runs them, in release mode.
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEAVY = ["rusqlite", "clap"]
# Each example with all that it may name in its manifest, and what must then not be compiled.
TRIALS = {
    "quick_start": (["isoshape", "serde_json", "tempfile"], HEAVY),
    "library": (["isoshape/store", "tempfile"], ["clap"]),
    "signatures": (["isoshape-spectral", "isoshape-descriptors"], ["isoshape-mesh-io", *HEAVY]),
    "plain_vectors": (
        ["isoshape-metric-learning", "isoshape-rerank", "isoshape-eval"],
        ["isoshape-geometry", *HEAVY],
    ),
    "custom_descriptor": (["isoshape", "rayon"], HEAVY),
}


def cargo(*arguments: object, cwd: Path) -> str:
    return subprocess.check_output(["cargo", "--quiet", *map(str, arguments)], cwd=cwd, text=True)


def unpack(folder: Path) -> str:
    """Packages the workspace into `folder`, and returns the manifest section that points there."""
    options = ["--workspace", "--no-verify", "--allow-dirty", "--target-dir", folder]
    cargo("package", *options, cwd=ROOT)
    section = "[patch.crates-io]\n"
    for package in (folder / "package").glob("*.crate"):
        with tarfile.open(package) as archive:
            archive.extractall(folder, filter="data")
        # Packages have a fixed date, by which cargo would take an earlier run's build for theirs.
        for source in (folder / package.stem).rglob("*.rs"):
            source.touch()
        assert (folder / package.stem / "LICENSE-MIT").exists(), f"{package.name} has no licence"
        section += f'{package.stem.rpartition("-")[0]} = {{ path = "{package.stem}" }}\n'
    return section


def write_crate(folder: Path, example: str, dependencies: list[str]) -> None:
    (folder / "src").mkdir(parents=True)
    shutil.copy(ROOT / f"examples/{example}.rs", folder / "src/main.rs")
    manifest = f'[package]\nname = "{example}"\nedition = "2024"\n[dependencies]\n'
    for name, *features in (dependency.split("/") for dependency in dependencies):
        manifest += f'{name} = {{ version = "*", features = {features} }}\n'
    (folder / "Cargo.toml").write_text(manifest)


def main() -> None:
    target = ["--target-dir", str(ROOT / "target")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        patches = unpack(folder)
        packages = [path.name for path in folder.glob("isoshape-*")]
        workspace = f'[workspace]\nresolver = "3"\nmembers = {[*TRIALS]}\nexclude = {packages}\n'
        # Under the same profile, most dependencies are checked already.
        _, heading, profile = (ROOT / "Cargo.toml").read_text().partition("[profile.dev]")
        (folder / "Cargo.toml").write_text(workspace + patches + heading + profile)
        shutil.copy(ROOT / "Cargo.lock", folder)
        for example, (dependencies, _) in TRIALS.items():
            write_crate(folder / example, example, dependencies)
        for example, (_, unwanted) in TRIALS.items():
            tree = cargo("tree", "-p", example, "--edges=no-dev", "--prefix=none", cwd=folder)
            compiled = {line.split()[0] for line in tree.splitlines()}
            assert compiled.isdisjoint(unwanted), f"{example} compiles {compiled & {*unwanted}}"
            print(f"{example}: {len(compiled)} crates", flush=True)
            if "--run" in sys.argv:
                print(cargo("run", "--release", "-p", example, *target, cwd=folder), flush=True)
        cargo("check", "--workspace", *target, cwd=folder)


if __name__ == "__main__":
    main()
