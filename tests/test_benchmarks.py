"""The benchmarks do not run with the tests, so these keep them from falling behind the product."""

import pkgutil
from importlib import import_module

import pytest

from phasewatch.samples.contents import read_contents
from tests import benchmarks
from tests.support.stores import large_store

RUN_BY_MTEX = {"mtex_grains", "mtex_parents", "mtex_worker"}


@pytest.mark.parametrize(
    "name", sorted({each.name for each in pkgutil.iter_modules(benchmarks.__path__)} - RUN_BY_MTEX)
)
def test_a_benchmark_finds_all_that_it_imports(name):
    assert import_module(f"tests.benchmarks.{name}").__doc__


def test_the_large_store_counts_every_scan(tmp_path):
    contents = read_contents(large_store(tmp_path, scans=6, per_sample=2))
    assert [len(sample.counted) for sample in contents.samples.values()] == [2, 2, 2]
    assert not contents.damaged
