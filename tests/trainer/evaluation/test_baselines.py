import numpy as np
import pytest

from phasewatch_train.evaluation import baselines
from phasewatch_train.evaluation.comparison import constituent_count
from phasewatch_train.labeler.paper_naming import best_naming


@pytest.mark.parametrize("name", baselines.BASELINES)
def test_each_baseline_finds_clusters_that_are_plain_to_see(name, monkeypatch):
    """A baseline that could not would flatter us."""
    monkeypatch.setattr(baselines, "REDUCTION_STEPS", 100)
    rng = np.random.default_rng(0)
    true = rng.choice(3, 600, p=[0.6, 0.3, 0.1])
    grains = (rng.normal(size=(3, 19))[true] + 0.1 * rng.normal(size=(600, 19))).astype(np.float32)
    codes = baselines.BASELINES[name](grains, 3, 0)
    assert codes.max() == 2
    assert np.mean(best_naming(codes, true, np.ones(600))[codes] == true) > 0.95


@pytest.mark.parametrize(
    ("percent", "count"),
    [
        ({"martensite": 100, "ferrite": 0}, 1),
        ({"ferrite": 50, "bainite": 38, "austenite": 12}, 2),
        ({"martensite": 30}, 2),
        ({"ferrite": 10, "bainite": 30, "pearlite": 1, "martensite": 50}, 4),
        ({"ferrite": 10, "bainite+martensite": 90}, 2),
    ],
)
def test_the_number_of_constituents(percent, count):
    assert constituent_count(percent) == count
