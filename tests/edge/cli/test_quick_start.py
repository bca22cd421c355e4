"""What makes a command start sooner must go on working, and change no result."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.extending import is_jitted

import phasewatch.analysis
from phasewatch.daemon import compiling
from phasewatch.io.ebsd.row_parser import Syntax
from tests.support.daemons import export

ANALYZE = """
import sys
from phasewatch.cli.main import main
main(["analyze", "--json", sys.argv[1]], standalone_mode=False)
print(sorted({"scipy.linalg", "numba.np.arraymath", "rich", "pandas", "zarr"} & set(sys.modules)))
"""


def test_analyze_loads_compiled_kernels_without_the_compiler(tmp_path):
    expected = phasewatch.analyze(path := export(tmp_path / "map.ctf")).record()
    line, imported = subprocess.check_output([sys.executable, "-c", ANALYZE, path], text=True).splitlines()
    assert json.loads(line)["percent"] == expected["percent"]
    assert imported == "[]"


def test_no_kernel_calls_another():
    """A kept kernel has no code to link to, so its caller would crash in a later process."""
    root, calls = Path(phasewatch.__file__).parent, []
    for path in (path for path in root.rglob("*.py") if "@kernel" in path.read_text()):
        names = vars(import_module(".".join(path.relative_to(root.parent).with_suffix("").parts)))
        for caller in filter(is_jitted, names.values()):
            calls += filter(is_jitted, map(names.get, caller.py_func.__code__.co_names))
    assert calls
    assert [called for called in calls if not called.targetoptions.get("forceinline")] == []


@pytest.mark.parametrize(
    "value",
    [
        3,
        True,
        0.5,
        np.float32(1),
        Syntax(1, 2, 3, 4, 5),
        (1, np.ones(2)),
        np.ones((3, 2)).T,
        np.ones((3, 2))[:, 0],
        np.frombuffer(b"ab", np.uint8),
    ],
)
def test_a_described_argument_has_the_same_type(value):
    description = json.loads(json.dumps(compiling.described(value)))
    assert numba.typeof(compiling._example(description)) == numba.typeof(value)


def test_most_listed_kernels_still_exist():
    names = [name for name, *_ in compiling._listed()]
    found = [
        name for name in names if hasattr(sys.modules.get(name.partition(":")[0]), name.partition(":")[2])
    ]
    assert len(found) > 0.7 * len(names), "run python -m tests.benchmarks.kernel_list"
