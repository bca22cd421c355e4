import numpy as np
import pytest

from phasewatch.constituents.names import Constituent
from phasewatch_train.data.holdout import is_held_out
from phasewatch_train.evaluation.scores import Score, SteelScore
from phasewatch_train.nightly import gate
from phasewatch_train.nightly.decision import Trial, decide


def score(*errors, right=95.0):
    confusion = np.zeros((7, 7))
    confusion[0, :2] = right, 100 - right
    return Score([SteelScore(error, confusion) for error in errors])


@pytest.mark.parametrize(
    ("findings", "decision"),
    [
        (["better", "no evidence", "no worse"], "promoted"),
        (["no evidence", "no evidence", "no worse"], "waiting"),
        (["better", "needs a look"], "waiting"),
        (["better", "better", "worse"], "rejected"),
        (["needs a look", "worse"], "rejected"),
    ],
)
def test_decisions(findings, decision):
    assert decide([Trial("t", finding, "d") for finding in findings])[0] == decision


@pytest.mark.parametrize(
    ("current", "candidate", "finding"),
    [
        ("", "", "no evidence"),
        ("111111", "111111", "no worse"),
        ("111111", "333311", "no worse"),  # four in a row can be luck
        ("111111", "333331", "better"),
        ("333331", "333113", "worse"),
        ("1" * 30, "023" * 10, "no worse"),  # guessing puts a third right
    ],
)
def test_corrections_to_martensite(current, candidate, finding):
    labels = [np.array(list(map(int, text)), np.uint8) for text in ("3" * len(current), current, candidate)]
    assert gate.on_corrections(*labels, np.ones(len(current))).finding == finding


@pytest.mark.parametrize(
    ("current", "candidate", "finding"),
    [
        ("", "", "no evidence"),
        ("1111333333", "3333333333", "no worse"),
        ("1111133333", "3333333333", "better"),
        ("1111111133", "3333333311", "no worse"),
        ("3333333331", "3333333113", "worse"),
        ("1" + "3" * 199, "311" + "3" * 197, "no worse"),
    ],
)
def test_checks_answered_martensite(current, candidate, finding):
    labels = [np.array(list(map(int, text)), np.uint8) for text in ("3" * len(current), current, candidate)]
    assert gate.on_checks(*labels, np.ones(len(current))).finding == finding


def test_checks_count_by_their_weights():
    answer, current, candidate = np.full(9, 3), np.array([1] * 8 + [3]), np.array([3] * 8 + [1])
    assert gate.on_checks(answer, current, candidate, np.ones(9)).finding == "better"
    assert gate.on_checks(answer, current, candidate, np.array([1.0] * 8 + [20])).finding == "no worse"


def test_many_small_grains_do_not_outweigh_the_area():
    corrected, current, candidate = np.full(21, 3), np.array([1] * 20 + [3]), np.array([3] * 20 + [1])
    assert (
        gate.on_corrections(corrected, current, candidate, np.array([1.0] * 20 + [99])).finding == "no worse"
    )


@pytest.mark.parametrize(
    ("before", "after", "finding"),
    [
        ((None,), (None,), "no evidence"),
        ((5, 4), (2, 2), "better"),
        ((5,), (1,), "no worse"),
        ((9, 2, 2), (2, 4, 4), "no worse"),
        ((2, 2), (3, 2), "worse"),
    ],
)
def test_measured_fractions(before, after, finding):
    assert gate.on_measurements(score(*before), score(*after)).finding == finding


def test_simulation_never_promotes_and_small_losses_do_not_add_up():
    assert gate.on_simulation(score(3), score(3), score(1)).finding == "no worse"
    assert gate.on_simulation(score(3), score(3), score(3.9)).finding == "no worse"
    assert gate.on_simulation(score(3), score(3), score(4.1)).finding == "worse"
    assert gate.on_simulation(score(3), score(3.9), score(4.5)).finding == "worse"
    assert gate.on_simulation(score(3), score(3), score(3, right=80)).finding == "worse"


def test_forgetting_a_rare_constituent_is_worse():
    before, after = score(3), score(3)
    before.steels[0].confusion[Constituent.PEARLITE, Constituent.PEARLITE] = 1
    after.steels[0].confusion[Constituent.PEARLITE, Constituent.BAINITE] = 1
    trial = gate.on_simulation(before, before, after)
    assert trial.finding == "worse" and "0 % of the pearlite, down from 100" in trial.detail


def test_a_large_change_needs_a_look_unless_evidence_asks_for_it():
    moved = np.eye(7)
    moved[Constituent.BAINITE, Constituent.MARTENSITE] = 3
    unmeasured, borne_out = Trial("", "no evidence", ""), Trial("", "better", "")
    trial = gate.on_recent_maps(moved, {(Constituent.MARTENSITE, Constituent.BAINITE)}, unmeasured)
    assert trial.finding == "needs a look"
    assert "30.0 %" in trial.detail and "from bainite to martensite" in trial.detail
    asked_for = {(Constituent.BAINITE, Constituent.MARTENSITE)}
    assert gate.on_recent_maps(moved, asked_for, unmeasured).finding == "no worse"
    assert gate.on_recent_maps(moved, set(), borne_out).finding == "no worse"


def test_what_is_held_out_never_changes():
    assert [number for number in range(20) if is_held_out(f"coil-{number}")] == [3, 4, 5, 11, 17]
    assert np.mean([is_held_out(f"{number:016x}") for number in range(3000)]) == pytest.approx(
        1 / 3, abs=0.03
    )
