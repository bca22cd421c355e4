"""Commands in a new process, in units of T: python -m tests.benchmarks.start_up

Each time is the least of several runs. Python's bytecode is kept, as it is in an installed program.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument
from phasewatch.simulator.steel import simulate
from tests.benchmarks.against_mtex import FULL, RECIPE, SMALL
from tests.benchmarks.release import release_seconds


def seconds(*arguments, runs=7, **environment):
    command, times = [Path(sys.executable).with_name("phasewatch"), *arguments], []
    environment = os.environ | environment | {"PYTHONDONTWRITEBYTECODE": ""}
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return min(times)


def rows():
    yield "`phasewatch --help`", f"{seconds('--help'):.2f} s", "under 0.3 s"
    with tempfile.TemporaryDirectory() as folder:
        full, small = Path(folder, "full.ctf"), Path(folder, "small.ctf")
        for path, shape in ((full, FULL), (small, SMALL)):
            write_scan(simulate(RECIPE, Instrument(), shape, seed=11).scan, path)
        os.sync()
        unit, taken = release_seconds(full), seconds("analyze", full)
        figure = f"{taken:.2f} s, {taken / unit:.1f} T (T is {unit:.3f} s)"
        yield "`analyze` of a 1592 x 1196 .ctf, new process", figure, "at most 5 T"
        yield "the same of a 400 x 300 .ctf", f"{seconds('analyze', small):.2f} s", ""
        first = seconds("analyze", full, runs=1, NUMBA_CACHE_DIR=str(Path(folder, "empty cache")))
        cores = len(os.sched_getaffinity(0))
        yield "the first `analyze` ever, which compiles", f"{first:.1f} s on {cores} cores", "at most 10 s"


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
