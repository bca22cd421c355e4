"""Commands in a new process: python -m tests.benchmarks.start_up"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate


def seconds(program, *arguments, runs=7, **environment):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        command = [Path(sys.executable).with_name(program), *arguments]
        subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s"


def rows():
    yield "`phasewatch --help`", seconds("phasewatch", "--help"), "under 0.3 s"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.ctf")
        write_scan(simulate(Recipe({"ferrite": 1, "martensite": 1}), Instrument(), (300, 400), 0).scan, path)
        yield (
            "`analyze` of a 400 x 300 .ctf, new process",
            seconds("phasewatch", "analyze", path),
            "under 1.5 s",
        )
        yield "the same with `--out`", seconds("phasewatch", "analyze", path, "--out", folder, runs=3), ""
        cold = seconds("phasewatch", "analyze", path, runs=1, NUMBA_CACHE_DIR=folder)
        yield "the first `analyze` ever, which compiles", cold, ""


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
