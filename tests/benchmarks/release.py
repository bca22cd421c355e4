"""T, the unit of the speed targets: the first release's warm analysis of a map, timed on this machine."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

RELEASE = "efce823"
TIMING = """
import sys, time
from edge.analysis import analyze_file
from edge.constituents.labeler import starter_labeler
from pathlib import Path
labeler = starter_labeler()
def seconds():
    started = time.perf_counter()
    analyze_file(Path(sys.argv[1]), labeler)
    return time.perf_counter() - started
print(min(seconds() for _ in range(8)))
"""


@cache
def release_seconds(path):
    """The least of several runs. It needs the project's git history."""
    with tempfile.TemporaryDirectory() as folder:
        sources = subprocess.check_output(["git", "archive", RELEASE, "edge"], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "x"], input=sources, cwd=folder, check=True)
        command = [sys.executable, "-c", TIMING, str(Path(path).absolute())]
        return float(subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL))
