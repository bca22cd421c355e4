import numpy as np
import pytest

from phasewatch.constituents.names import Constituent
from phasewatch.dashboard.widgets.map_view import MapView
from phasewatch.samples.contents import read_contents
from phasewatch.samples.loading import load_analysis
from phasewatch.store.snapshots import load_snapshot
from tests.support.dashboard import operate
from tests.support.stores import simulated_store


def test_exclude_include_and_undo(lab_store):
    async def script(user):
        await user.sees("coil-17")
        await user.press("enter", "x", "enter")
        await user.sees("Give the reason")
        await user.press(*"q x", "enter")
        await user.sees("Fractions from 4 fields", "31.0 ± 4.1", "excluded: q x", "undecided", "Excluded.")
        await user.press("x")
        await user.sees("Fractions from 5 fields", "30.0 ± 3.9")
        await user.press("end", "x")
        await user.answer("drift")
        await user.sees("29.0 ± 4.1")
        await user.no_longer_sees("to be excluded?")
        await user.press("u")
        await user.sees("Undo what", "Excluded coil-17/map5.ctf: drift")
        await user.press("enter")
        await user.sees("30.0 ± 3.9")

    operate(lab_store, script)
    assert [(entry.text, entry.undone) for entry in read_contents(lab_store).history] == [
        ("Excluded coil-17/map1.ctf: q x", True),
        ("Excluded coil-17/map5.ctf: drift", True),
    ]


def test_accept_assign_and_undo_from_the_history(lab_store):
    async def script(user):
        await user.sees("coil-9")
        await user.press("down", "enter", "y")
        await user.sees("is a complete scan", "partial scan (50 %)")
        await user.press("down", "down", "y")
        await user.sees("Fractions from 3 fields", "70.0 ± 24.8")
        await user.press("home", "a")
        await user.answer("coil-17")
        await user.sees("Fractions from 2 fields", "75.0 ± 63.5", "Assigned to coil-17")
        await user.press("escape", "h")
        await user.sees("Assigned coil-9/a.ctf to coil-17", "Accepted the partial scan")
        await user.press("down", "u", "enter")
        await user.sees("(undone) Accepted")

    operate(lab_store, script)
    contents = read_contents(lab_store)
    assert [contents.sample(name).totals.percent["austenite"] for name in ("coil-9", "coil-17")] == [70, 35]


def test_enter_a_composition_and_write_a_report(lab_store, tmp_path):
    async def script(user):
        await user.sees("coil-9")
        await user.press("down", "e")
        await user.answer("Cabron=0.3")
        await user.sees("sets no known column")
        await user.answer("C=0,3 Mn=1 stress_mpa=-200")
        await user.sees("@-200", "Entered.")
        await user.sees(f"anneal {read_contents(lab_store).sample('coil-9').ms.ms_sigma_c:.0f} °C")
        await user.press("r")
        await user.answer(str(tmp_path / "coil.html"))
        await user.sees("Report 1 is in")

    operate(lab_store, script)
    assert read_contents(lab_store).rows["coil-9"].specimen.composition == {"C": 0.3, "Mn": 1}
    assert (tmp_path / "coil.html").read_text() == load_snapshot(lab_store, 1)[2]


def test_the_most_doubtful_large_grain_is_offered_first_and_corrected(tmp_path):
    store = simulated_store(tmp_path / "store", {"dp": 1}, shape=(60, 80))
    analysis = load_analysis(store, read_contents(store).scans[0])
    grains = analysis.measurement.grains
    first, second = np.argsort(-grains.points * (1 - analysis.labelling.confidence), kind="stable")[:2]
    austenite = analysis.percent["austenite"] + 100 * grains.points[first] / grains.points.sum()

    async def script(user):
        await user.sees("dp")
        await user.press("enter", "enter")
        await user.sees("% sure")
        await user.press("n")
        await user.sees(f"grain {first},")
        assert grains.grain_map[user.app.screen.query_one(MapView).point] == first
        await user.press("c", "a")
        await user.sees("austenite, corrected", f"austenite {austenite:.1f} %")
        await user.press("n")
        await user.sees(f"grain {second},")

    operate(store, script, (120, 40))
    sample = read_contents(store).sample("dp")
    assert [each.name.code for each in sample.fields[0].corrections] == [Constituent.AUSTENITE]
    assert sample.totals.percent["austenite"] == pytest.approx(austenite)
