from dataclasses import replace

import numpy as np
import pytest

from phasewatch.analysis import analyze_map
from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.constituents.names import Constituent
from phasewatch.grains.features import Features
from phasewatch.models.bundle import load_bundle
from phasewatch.samples.contents import read_contents
from phasewatch.sheet.row import SampleRow
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.cli.main import main
from phasewatch_train.data.holdout import corrections_are_held_out, is_held_out
from phasewatch_train.data.lab_grains import LabGrains, Measured, store_table
from phasewatch_train.labeler.adapting import Steps, adapt
from tests.support.commands import invoke
from tests.support.stores import add_scan, add_sheet, correct_grain, simulated_store

MIXED = Recipe({"ferrite": 20, "bainite": 35, "martensite": 45})
QUICK = {"steps": Steps(infogan=False), "effort": 0.1}


def train(*arguments):
    return invoke(*arguments, program=main)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = WritableStore(tmp_path_factory.mktemp("store"))
    for seed in range(8):
        add_scan(store, simulate(MIXED, Instrument(), (120, 140), seed).scan, f"coil-{seed}/map.ctf")
    return store


def area_percent(trained, table):
    return (
        100 * np.bincount(trained.probabilities(table.features).argmax(1), table.area, 4) / table.area.sum()
    )


def test_the_command_writes_a_bundle_that_names_a_new_map_and_a_report(store, tmp_path):
    result = train("labeler", "--store", store.folder, "--out", tmp_path / "lab", "--effort", 0.1)
    assert result.exit_code == 0, result.output
    steel = simulate(MIXED, Instrument(), (150, 150), seed=99)
    named = analyze_map(steel.scan, Labeler(load_bundle(tmp_path / "lab")))
    assert np.mean(named.labelling.label[named.measurement.grains.grain_map] == steel.truth) > 0.92
    assert named.labelling.model in (tmp_path / "lab" / "report.html").read_text()
    assert store.models.labeler().id == starter_labeler().bundle.id


def test_the_papers_method_gives_a_bundle_of_its_nineteen_features(store, tmp_path):
    result = train(
        "labeler",
        "--store",
        store.folder,
        "--out",
        tmp_path,
        "--method",
        "paper",
        "--effort",
        0.02,
        "--codes",
        3,
    )
    assert result.exit_code == 0, result.output
    labeler = Labeler(load_bundle(tmp_path))
    assert (len(labeler.spec.inputs), len(labeler.spec.classes)) == (19, 3)
    assert analyze_map(simulate(MIXED, Instrument(), (60, 60), 0).scan, labeler).percent["unresolved"] < 1


@pytest.mark.parametrize("fields", [0, 1])
def test_too_little_data_is_said_plainly(tmp_path, fields):
    simulated_store(tmp_path / "store", {"coil": fields})
    result = train("labeler", "--store", tmp_path / "store", "--out", tmp_path / "lab")
    assert result.exit_code == 1
    assert ("too little data" if fields else "no EBSD map") in result.output
    assert not (tmp_path / "lab").exists()


def test_corrections_rename_the_grains_that_are_like_them(store):
    table = store_table(store).table
    guessed = (
        starter_labeler().probabilities(Features.of_table(table.features), np.arange(len(table))).argmax(1)
    )
    ferrite = np.flatnonzero(guessed == Constituent.FERRITE)
    known = np.zeros_like(table.known)
    known[ferrite[::2], Constituent.PEARLITE] = 1
    trained = adapt(LabGrains(replace(table, known=known)), **QUICK)
    assert area_percent(trained, table) == pytest.approx([0, 35, 20, 45], abs=5)


def test_measured_fractions_move_the_line_between_bainite_and_martensite(store):
    table = store_table(store).table
    trained = adapt(
        LabGrains(table, [Measured(range(8), {"martensite": 65, "bainite+martensite": 80})]), **QUICK
    )
    assert area_percent(trained, table) == pytest.approx([20, 15, 0, 65], abs=6)


def test_held_out_evidence_and_limits_never_reach_training(tmp_path):
    names = [f"coil-{number}" for number in range(9)]
    store = simulated_store(tmp_path, dict.fromkeys(names, 1))
    add_sheet(
        store,
        [
            SampleRow(sample=name, measured_percent={"ferrite": 40}, min_percent={"martensite": 99})
            for name in names
        ],
    )
    fields = [sample.fields[0] for sample in read_contents(store).samples.values()]
    for field in fields:
        correct_grain(store, field, 5, 5, Constituent.BAINITE)
    lab = store_table(store)
    assert lab.table.is_known.sum() == sum(not corrections_are_held_out(field) for field in fields) < 9
    assert [sample.percent for sample in lab.measured] == [
        {"ferrite": 40} for name in names if not is_held_out(name)
    ]
    assert 0 < len(lab.measured) < 9


def test_the_starter_is_reproducible_from_its_seed(tmp_path):
    for name, seed in (("a", 3), ("b", 3), ("c", 4)):
        result = train("starter", "--out", tmp_path / name, "--maps", 40, "--seed", seed)
        assert result.exit_code == 0, result.output
    a, b, c = (load_bundle(tmp_path / name) for name in "abc")
    assert a.id == b.id != c.id
    assert a.manifest.scores["area_accuracy"] > 60
