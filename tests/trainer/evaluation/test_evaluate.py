import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.models.bundle import STARTER_DIR, load_bundle
from phasewatch.samples.contents import read_contents
from phasewatch.sheet.row import SampleRow
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.cli.main import main
from phasewatch_train.data import evidence, fields, simulated
from phasewatch_train.data.holdout import is_held_out
from phasewatch_train.evaluation import baselines, evaluation
from tests.support import corrected_lab
from tests.support.commands import json_lines
from tests.support.stores import add_sheet

MODELS_ONLY = ("--no-baselines", "--no-ablation")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return corrected_lab.lab_store(tmp_path_factory.mktemp("lab") / "store", 2, (80, 90))


@pytest.fixture
def store(lab, tmp_path):
    return WritableStore(shutil.copytree(lab[0].folder, tmp_path / "store"))


@pytest.fixture(autouse=True)
def small_simulated_lab(monkeypatch):
    monkeypatch.setattr(simulated.lab_maps, "__defaults__", ((40, 50), 0))


def invoke(store, *arguments):
    words = ["evaluate", "--store", str(store.folder), *map(str, arguments)]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def evaluate(store, *arguments):
    result = invoke(store, "--json", *arguments)
    assert result.exit_code == 0, result.output
    return json_lines(result.stdout)


def error_of(store, sample, true):
    given = read_contents(store).sample(sample).totals.percent
    return sum(abs(given[name] - true.get(name, 0)) for name in CONSTITUENTS) / 2


def test_every_method_on_a_truth_table(store, tmp_path, monkeypatch):
    monkeypatch.setattr(baselines, "REDUCTION_STEPS", 5)
    monkeypatch.setattr("phasewatch_train.labeler.paper.CLASSIFIER_STEPS", 5)
    switches = []
    monkeypatch.setattr(evaluation, "adapt", lambda grains, seed, steps, progress: switches.append(steps))
    monkeypatch.setattr(evaluation, "write_adapted", lambda *_: load_bundle(STARTER_DIR))
    (tmp_path / "truth.csv").write_text(
        "File;Ferrite;Bainite;Martensite\nd.CTF;9,5;35,5;55\nelsewhere.ctf;100;0;0\n"
    )
    rows = evaluate(
        store, "--truth", tmp_path / "truth.csv", "--paper-steps", 5, "--out", tmp_path / "e.html"
    )
    assert len(rows) == 1 + 4 + 1 + 6 and len(set(switches)) == 4
    expected = error_of(store, "D", {"ferrite": 9.5, "bainite": 35.5, "martensite": 55})
    assert rows[0]["error_by_steel"] == {"d.CTF": pytest.approx(expected)}
    assert all(0 <= row["fraction_error"] < 50 and row["area_accuracy"] is None for row in rows)
    assert "GAN + DBSCAN" in (tmp_path / "e.html").read_text()


def test_true_maps_give_area_and_confusion(store, lab, tmp_path):
    true = lab[1]["TRIP"]
    np.savez(tmp_path / "TRIP.npz", truth=true.truth)
    (row,) = evaluate(store, "--truth", tmp_path, *MODELS_ONLY)
    assert row["fraction_error"] == pytest.approx(error_of(store, "TRIP", true.percent))
    assert 50 < row["area_accuracy"] <= 100 - row["fraction_error"] + 1e-9
    assert sum(row["confusion"]["austenite"].values()) == pytest.approx(true.percent["austenite"])

    np.savez(tmp_path / "TRIP.npz", truth=true.truth.T)
    assert "must be (80, 90) numbers" in invoke(store, "--truth", tmp_path).output


def test_the_labs_own_held_out_evidence_comes_first(store, lab, monkeypatch):
    corrected_lab.hold_out(monkeypatch, store, "BDF")
    corrected_lab.correct_mistakes(store, lab[1], per_field=2)
    add_sheet(store, [SampleRow(sample=name, measured_percent=each.percent) for name, each in lab[1].items()])
    corrections, measured = evaluate(store, *MODELS_ONLY)
    assert "held-out corrections" in corrections["basis"]
    assert (corrections["area_accuracy"], corrections["fraction_error"]) == (0, None)
    assert set(measured["error_by_steel"]) == set(filter(is_held_out, lab[1]))


def test_with_no_evidence_it_says_that_the_lab_is_simulated(tmp_path):
    result = invoke(WritableStore(tmp_path / "empty"), *MODELS_ONLY)
    assert "Scored on a simulated lab" in result.output and "Confusion of starter-" in result.output
    assert not (tmp_path / "empty").exists()


def test_bad_arguments_are_refused_before_the_work(store, tmp_path):
    (tmp_path / "truth.csv").write_text("sample,martensite\nunknown,50\n")
    assert "no sample or file in the store" in invoke(store, "--truth", tmp_path / "truth.csv").output
    assert "must name an .html file" in invoke(store, "--out", tmp_path / "truth.csv").output


def test_stale_features_are_computed_again_with_the_corrections_in_place(store, lab, monkeypatch):
    corrected_lab.correct_mistakes(store, lab[1], per_field=2)
    field = read_contents(store).sample("D").fields[0]
    stored = fields.stored_regions(store, field)
    monkeypatch.setattr(fields, "FEATURE_VERSION", 0)
    monkeypatch.delattr(fields, "load_grain_table")
    fresh = fields.stored_regions(store, field)
    np.testing.assert_allclose(fresh.features.table(), stored.features.table(), rtol=1e-5)
    assert fresh.corrected == stored.corrected != {}


def test_a_damaged_field_is_passed_over(store, caplog):
    usable = evidence.usable_fields(read_contents(store))
    shutil.rmtree(store.folder / "measurements" / usable[0].id / "features")
    assert [field for field, _ in evidence.readable(store, usable)] == usable[1:]
    assert usable[0].file in caplog.text
