"""What the comparisons share: one thread, timing, and running isoshape's side."""

import functools
import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
T = TypeVar("T")


def data_dir() -> Path:
    """The folder of real meshes."""
    return Path(os.environ["ISOSHAPE_DATA"])


@functools.cache
def executables() -> dict[str, str]:
    """Builds `isoshape` and `peers` in release mode, and returns their paths by name."""
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    command += ["--bin", "isoshape", "--bench", "peers"]
    output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    built = map(json.loads, output.stdout.splitlines())
    return {it["target"]["name"]: it["executable"] for it in built if it.get("executable")}


def isoshape(stage: str, *arguments: object, threads: int = 1) -> list[dict[str, Any]]:
    """Runs one stage of main.rs and returns the JSON objects that it prints."""
    command = [executables()["peers"], stage, *map(str, arguments)]
    env = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    output = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def process(*arguments: object, cwd: Path | None = None) -> tuple[float, int]:
    """The seconds and the peak bytes of one run of the command line."""
    # GNU time, because a child of this process would start from its peak memory.
    command = ["time", "--format=%M", executables()["isoshape"], *map(str, arguments)]
    start = time.perf_counter()
    run = subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    assert run.returncode == 0, run.stderr
    return seconds, int(run.stderr.splitlines()[-1]) * 1024


def best_of(runs: int, call: Callable[[], T]) -> tuple[float, T]:
    """The shortest time of `runs` calls on one thread in seconds, and the last result."""
    from threadpoolctl import threadpool_limits

    times = []
    with threadpool_limits(1):
        for _ in range(runs):
            start = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - start)
    return min(times), result


def report(what: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    """Prints one row of a Markdown table; times are in seconds."""
    times = f"{ours * 1e3:.1f} ms | {peer} | {theirs * 1e3:.1f} ms"
    print(f"| {what} | {times} | {theirs / ours:.1f}x | {note} |", flush=True)
