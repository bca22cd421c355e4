"""What the benchmarks share: the maps that they time, timing a command, and printing rows."""

import os
import subprocess
import sys
import time
from pathlib import Path

from phasewatch.simulator.recipe import Recipe

FULL_SIZE, SMALL_SIZE = (1196, 1592), (300, 400)
RECIPE = Recipe(fractions={"ferrite": 0.3, "bainite": 0.25, "martensite": 0.4, "austenite": 0.05})


def command_s(*arguments, program="phasewatch", **environment):
    """The wall time of a command in a new process. Python keeps its bytecode, as in an installed program."""
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    environment = os.environ | environment | {"PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def print_rows(rows):
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
