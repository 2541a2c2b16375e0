"""Fails if a crate depends on one that the table in docs/architecture.md does not allow."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def short(package: str) -> str:
    return package.removeprefix("isoshape-")


def main() -> int:
    page = (ROOT / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \|.*\|(.*)\|$", page, re.MULTILINE)
    allowed = {name: set(re.findall(r"[a-z-]+", uses)) for name, uses in rows}
    command = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    faults = [
        f"{package['name']} may not use {dependency['name']}"
        for package in json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
        for dependency in package["dependencies"]
        if dependency.get("path")
        and dependency["kind"] != "dev"
        and short(dependency["name"]) not in allowed[short(package["name"])]
    ]
    print("\n".join(faults) or "the layers hold")
    return len(faults)


if __name__ == "__main__":
    sys.exit(main())
