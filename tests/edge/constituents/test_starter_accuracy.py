"""The shipped starter on maps that it was not trained on, and that our simulator did not make."""

from dataclasses import replace

import numpy as np
import pytest

import phasewatch
from phasewatch.analysis import analyze_map
from phasewatch.constituents.labeler import starter_labeler
from phasewatch.constituents.names import Constituent
from phasewatch.io.ebsd.ebsd_map import UNINDEXED
from phasewatch.io.read import read_scan
from tests.support.accuracy import REAL_MAPS, accuracy, real_map_shares, share_of_bcc
from tests.support.alterations import taken
from tests.support.public_labs import ORDINARY_LABS, TROUBLED_LABS, public_lab


def altered(scan):
    rows, columns = scan.phase.shape
    half, odd = rows // 4 * 2, (rows - 1) // 2 * 2  # a hexagonal map must start on an even row
    for part in (
        np.s_[:half],
        np.s_[half:],
        np.s_[:, : columns // 2],
        np.s_[:, columns // 2 :],
        np.s_[odd::-1],
    ):
        yield taken(scan, part)
    yield replace(scan, quality=scan.quality / 1000)


@pytest.mark.parametrize(("name", "constituent", "least"), REAL_MAPS)
def test_real_maps_are_named_whole_thinned_repeated_and_with_lost_points(real_data, name, constituent, least):
    assert min(real_map_shares(real_data / name, constituent, starter_labeler())) >= least


@pytest.mark.parametrize(("name", "constituent", "least"), REAL_MAPS[1:])
def test_real_maps_are_named_cropped_mirrored_and_rescaled(real_data, name, constituent, least):
    results = [analyze_map(each, starter_labeler()) for each in altered(read_scan(real_data / name))]
    assert min(share_of_bcc(each.percent, constituent) for each in results) >= least - 5


@pytest.mark.parametrize("name", ["Out_Of_Order.ang", "EBSD.ang", "twins.ctf", "testDataEBSD.ctf"])
def test_nickel_copper_and_magnesium_are_other(real_data, name):
    assert phasewatch.analyze(real_data / "ebsd" / name).percent["other"] == 100


def steels_of(real_data, labs):
    return [steel for lab in labs for steel in public_lab(real_data, lab).values()]


def test_ordinary_labs(real_data):
    result = accuracy(steels_of(real_data, ORDINARY_LABS), starter_labeler())
    assert result.error <= 2.0 and result.held >= 0.92 * result.figures and result.ferrite_half_width <= 3.5


def test_troubled_labs(real_data):
    result = accuracy(steels_of(real_data, TROUBLED_LABS), starter_labeler())
    assert result.merged_error <= 1.8 and result.held >= 0.92 * result.figures
    assert accuracy(steels_of(real_data, ["dirty"]), starter_labeler()).error <= 2.5


@pytest.mark.parametrize("lab", ["lab1", "lab2"])
@pytest.mark.parametrize("how", ["scattered", "darkest", "one side"])
def test_dual_phase_with_half_its_martensite_unindexed(real_data, lab, how):
    steel = public_lab(real_data, lab)[f"{lab}-dp"]
    scan, martensite = steel.scan, steel.truth == Constituent.MARTENSITE
    order = {
        "scattered": np.random.default_rng(0).random(scan.phase.shape),
        "darkest": scan.quality,
        "one side": np.indices(scan.phase.shape)[1],
    }[how]
    scan.phase[martensite & (order < np.median(order[martensite]))] = UNINDEXED
    assert analyze_map(scan, starter_labeler()).percent["martensite"] == pytest.approx(
        steel.percent["martensite"], abs=2
    )
