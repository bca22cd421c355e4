import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch_train.data.steels import Truth
from phasewatch_train.evaluation.scores import Score, fraction_error, score_best_naming, score_steel
from phasewatch_train.labeler.history import reconstruction_error, wasserstein_by_feature
from phasewatch_train.labeler.paper_naming import best_naming


def percent(**values):
    return dict.fromkeys(CONSTITUENTS, 0.0) | values


@pytest.mark.parametrize(
    ("true", "error"),
    [
        (percent(ferrite=10, bainite=30, martensite=60), 10),
        ({"ferrite": 10, "bainite": 30, "martensite": 60}, 10),
        ({"martensite": 60}, 10),
        ({"bainite+martensite": 90}, 5),
        ({"bainite+martensite": 90, "martensite": 60}, 10),
        ({"bainite+martensite": 90, "martensite": 60, "bainite": 30}, 10),
        ({"ferrite": 12}, 0),
    ],
)
def test_fraction_error(true, error):
    given = percent(ferrite=12, bainite=35, martensite=50, unresolved=3)
    assert fraction_error(given, true) == pytest.approx(error)


def steel(true_labels, area):
    area = np.array(area, float)
    known = np.eye(7)[true_labels] * area[:, None]
    return Truth(area, known, dict(zip(CONSTITUENTS, 100 * known.sum(axis=0) / area.sum(), strict=True)))


def test_errors_that_cancel_still_show_in_the_area():
    swapped = score_steel(steel([1, 3, 0], [10, 10, 80]), np.array([3, 1, 0]))
    large = score_steel(steel([0, 3], [9000, 1000]), np.array([0, 6]))
    score = Score([swapped, large])
    assert score.errors == pytest.approx([0, 10])
    assert score.area_accuracy == pytest.approx(85)
    assert score.confusion[3].tolist() == pytest.approx([0, 10, 0, 0, 0, 0, 10])


def test_nothing_known_gives_no_figure():
    score = Score([score_steel(Truth(np.ones(2), np.zeros((2, 7)), {}), np.array([0, 1]))])
    assert (score.fraction_error, score.worst_error, score.area_accuracy) == (None, None, None)


def test_naming_goes_by_area_and_may_repeat_a_name():
    codes, labels = np.array([0, 0, 0, 1, 2]), np.array([1, 1, 3, 3, 0])
    assert best_naming(codes, labels, np.array([1, 1, 5, 1, 1]), count=4).tolist() == [3, 3, 0, 0]


def test_the_best_naming_leaves_austenite_alone():
    truth = steel([4, 3, 3, 0], [10, 40, 20, 30])
    clustered = np.array([False, True, True, True])
    score = score_best_naming(truth, np.array([4, 1, 1, 1], np.uint8), clustered, np.array([0, 1, 1]))
    assert (score.fraction_error, score.confusion.trace()) == pytest.approx((20, 80))


def test_distances_between_real_and_generated_grains():
    rng = np.random.default_rng(0)
    real, generated = rng.normal(size=(2000, 2)), rng.normal([0, 1], [1, 2], size=(512, 2))
    expected = [wasserstein_distance(real[:, i], generated[:, i]) for i in range(2)]
    assert wasserstein_by_feature(real, generated) == pytest.approx(expected, abs=0.01)
    assert reconstruction_error(np.array([[0.0, 0], [5, 0]]), np.array([[0.0, 1], [5, 3], [99, 99]])) == 5
