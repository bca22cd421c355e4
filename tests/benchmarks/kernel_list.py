"""Writes the list of kernels that helpers compile on a first run: python -m tests.benchmarks.kernel_list"""

import json
import tempfile
from pathlib import Path
from unittest.mock import patch

from numba.core.dispatcher import Dispatcher

from phasewatch.daemon.compiling import KERNEL_LIST, described
from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument
from phasewatch.simulator.steel import simulate
from tests.benchmarks.measuring import RECIPE


def kernels_of_an_analysis(path):
    """In the order of their first call. The process must not have analysed a map before."""
    import phasewatch

    calls, compile_for_args = [], Dispatcher._compile_for_args

    def noted(kernel, *arguments):
        call = [f"{kernel.py_func.__module__}:{kernel.py_func.__name__}", *map(described, arguments)]
        calls.extend([call] * (call not in calls))
        return compile_for_args(kernel, *arguments)

    with patch.object(Dispatcher, "_compile_for_args", noted):
        phasewatch.analyze(path)
    return calls


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_scan(simulate(RECIPE, Instrument(), (700, 800), seed=11).scan, path := Path(folder, "map.ctf"))
        KERNEL_LIST.write_text("".join(json.dumps(call) + "\n" for call in kernels_of_an_analysis(path)))
