"""The retained austenite's Ms^σ of samples in a store."""

import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from phasewatch.constituents.names import Constituent
from phasewatch.ms_sigma.load_direction import LoadDirection
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.operations import actions, filing
from phasewatch.rendering.stability import stability_layer
from phasewatch.samples import loading
from phasewatch.samples.contents import read_contents
from phasewatch.samples.loading import load_analysis
from phasewatch.samples.ms_figures import figures_of_map
from phasewatch.samples.status import sample_record
from phasewatch.sheet.row import SampleRow
from phasewatch.store.writing.store import WritableStore
from tests.support.austenite_maps import along, squares
from tests.support.stores import add_scan, add_sheet, correct_grain

TRIP = Specimen(composition={"C": 0.2, "Mn": 1.6, "Si": 1.5}, hold_c=400)
# With a width of 0.7 µm these give the worked 8.4 °C, less 41 K for a mean orientation, plus their own.
CUBE_AXIS_C, DIAGONAL_C = 8.4 - 41 + 59.1, 8.4 - 41 + 14.8


def field(crystal_direction, seed):
    return squares(7, along(crystal_direction), seed=seed)


def figures(store, name="a"):
    return read_contents(store).sample(name).ms_figures


@pytest.fixture
def store(tmp_path):
    store = WritableStore(tmp_path / "store")
    add_sheet(store, [SampleRow(sample="a", grade="TRIP", specimen=TRIP)])
    add_scan(store, field([1, 0, 0], seed=1), "a/1.ctf")
    return store


def test_the_figure_runs_with_the_fields_and_follows_exclusions(store):
    assert figures(store).retained_c == pytest.approx(CUBE_AXIS_C, abs=0.3)
    add_scan(store, field([1, 1, 1], seed=2), "a/2.ctf")
    record = sample_record(read_contents(store).sample("a"))
    assert record["ms_sigma_kind"] == "retained"
    assert record["ms_sigma_c"] == pytest.approx((CUBE_AXIS_C + DIAGONAL_C) / 2, abs=0.3)
    retained = record["retained_austenite"]
    assert retained["spread_c"] == pytest.approx([DIAGONAL_C, CUBE_AXIS_C], abs=0.3)
    assert retained["standard_error_k"] == pytest.approx((CUBE_AXIS_C - DIAGONAL_C) / 2, abs=0.3)
    assert (retained["width_um"], retained["film_share"]) == (0.7, 0)
    actions.exclude(store, read_contents(store).find("a/1.ctf"), "charging")
    assert figures(store).retained_c == pytest.approx(DIAGONAL_C, abs=0.3)


def test_a_corrected_grain_no_longer_counts(store):
    add_scan(store, field([1, 1, 1], seed=2), "a/2.ctf")
    for column in (8, 33):
        correct_grain(store, read_contents(store).find("a/2.ctf"), 8, column, Constituent.MARTENSITE)
    assert figures(store).retained_c == pytest.approx((4 * CUBE_AXIS_C + 2 * DIAGONAL_C) / 6, abs=0.3)


def test_the_load_direction_can_be_changed_for_stored_maps(store):
    filing.enter(store, "a", ["load_direction=X compression"])
    assert figures(store).retained_c == pytest.approx(8.4 - 41 + 36.6, abs=0.3)


def test_only_a_field_that_is_not_in_the_index_needs_its_arrays(store):
    before = figures(store).retained
    shutil.rmtree(next(store.folder.glob("measurements/*/euler_rad")))
    filing.enter(store, "a", ["yield_mpa=600"])
    assert figures(store).retained_c == pytest.approx(before.ms_sigma_c + 11.8, abs=0.2)
    store.index.path.unlink()
    assert figures(store).retained is None
    assert "euler_rad" in figures(store).why_no_retained


@pytest.mark.parametrize("in_sheet", [False, True])
def test_a_new_map_is_not_read_back_for_its_samples_load_direction(store, monkeypatch, in_sheet):
    if in_sheet:
        specimen = replace(TRIP, load_direction=LoadDirection(compression=True))
        add_sheet(store, [SampleRow(sample="a", specimen=specimen)])
    else:
        filing.enter(store, "a", ["load_direction=compression"])
    assert figures(store).retained.fields == 1
    monkeypatch.delattr(loading, "load_analysis")
    add_scan(store, field([1, 0, 0], seed=2), "a/2.ctf")
    assert figures(store).retained.fields == 2


def test_a_measured_sample_shifts_the_others_of_its_grade_by_its_difference_from_its_own_maps(store):
    add_scan(store, field([1, 1, 1], seed=2), "b/1.ctf")
    add_scan(store, field([1, 1, 1], seed=3), "c/1.ctf")
    rows = [SampleRow(sample="a", grade="TRIP", specimen=TRIP, ms_sigma_measured_c=CUBE_AXIS_C + 10)]
    add_sheet(
        store,
        [*rows, SampleRow(sample="b", grade="trip", specimen=TRIP), SampleRow(sample="c", specimen=TRIP)],
    )
    found = [figures(store, name).retained_c for name in "abc"]
    assert found == pytest.approx([CUBE_AXIS_C + 10, DIAGONAL_C + 10, DIAGONAL_C], abs=0.4)


def test_the_layer_and_a_single_map_agree_with_the_sample(store):
    sample = read_contents(store).sample("a")
    analysis = load_analysis(store, sample.fields[0])
    assert figures_of_map(sample.row, analysis) == sample.ms_figures
    layer = stability_layer(analysis.measurement, analysis.labelling, sample.ms_figures)
    in_austenite, in_ferrite = layer.values[analysis.measurement.grains.grain_map[[8, 0], [8, 0]]]
    assert layer.low < in_austenite == pytest.approx(CUBE_AXIS_C, abs=0.3)
    assert np.isnan(in_ferrite)
    relative = stability_layer(analysis.measurement, analysis.labelling, None)
    assert relative.values[analysis.measurement.grains.grain_map[8, 8]] == pytest.approx(0, abs=0.3)
