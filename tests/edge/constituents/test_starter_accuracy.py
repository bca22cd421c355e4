"""The shipped starter on maps that it was not trained on, and that our simulator did not make."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

import phasewatch
from phasewatch.analysis import analyze_map
from phasewatch.constituents.labeler import starter_labeler
from phasewatch.constituents.names import BCC_CONSTITUENTS, Constituent
from phasewatch.io.ebsd.ebsd_map import UNINDEXED
from phasewatch.io.read import read_scan
from phasewatch.simulator.exports import write_scan
from phasewatch_train.evaluation.scores import fraction_error
from tests.support.public_labs import public_lab

KNOWN = [
    ("DC06_2uniax.ang", "ferrite", 95),
    ("Arcelor_M1700_CROPPED_gf1.txt", "martensite", 90),
    ("sdss_ferrite_austenite.ang", "ferrite", 90),
    ("ADI_bcc_fcc_cropped.ang", "bainite", 80),
]


def share_of_bcc(percent, constituent):
    return 100 * percent[constituent] / sum(percent[name] for name in (*BCC_CONSTITUENTS, "unresolved"))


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
        yield replace(
            scan, **{name: getattr(scan, name)[part].copy() for name in ("euler_rad", "phase", "quality")}
        )
    yield replace(scan, quality=scan.quality / 1000)


@pytest.mark.parametrize(("name", "constituent", "least"), KNOWN)
def test_real_maps_are_named_whole_cropped_mirrored_and_rescaled(
    real_data, tmp_path, name, constituent, least
):
    scan = read_scan(real_data / "ebsd" / name)
    write_scan(scan, tmp_path / "map.ang")
    assert share_of_bcc(phasewatch.analyze(tmp_path / "map.ang").percent, constituent) >= least
    shares = [
        share_of_bcc(analyze_map(each, starter_labeler()).percent, constituent) for each in altered(scan)
    ]
    assert min(shares) >= least - 5


@pytest.mark.parametrize("name", ["Out_Of_Order.ang", "EBSD.ang", "twins.ctf", "testDataEBSD.ctf"])
def test_nickel_copper_and_magnesium_are_other(real_data, name):
    assert phasewatch.analyze(real_data / "ebsd" / name).percent["other"] == 100


@pytest.mark.parametrize("lab", ["lab1", "lab2"])
def test_independent_simulated_labs(real_data, lab):
    errors = []
    for steel in public_lab(real_data, lab).values():
        result = analyze_map(steel.scan, starter_labeler())
        errors.append(fraction_error(result.percent, steel.percent))
        assert result.percent["austenite"] == pytest.approx(steel.percent["austenite"], abs=1.5)
        assert result.percent["unresolved"] < 0.5
    assert fmean(errors) <= 4.3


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
        steel.percent["martensite"], abs=4
    )
