import numpy as np
import pytest
import tifffile

from phasewatch.constituents.names import NOT_STEEL, Constituent
from phasewatch.rendering.colours import code_colours
from phasewatch.samples.contents import read_contents
from phasewatch.samples.loading import load_corrected
from tests.support.labs import striped
from tests.support.metallurgist import Metallurgist
from tests.support.stores import add_scan


@pytest.fixture
def user(tmp_path):
    """40 x 100 points in grains of 10 x 10. The left half is austenite, and the right half nickel."""
    user = Metallurgist(tmp_path)
    add_scan(user.store, striped(50, 1), "a/map.ctf")
    return user


def regions(user):
    return load_corrected(user.store, read_contents(user.store).find("map.ctf"))


def codes(user):
    found = regions(user)
    assert (np.bincount(found.grains.grain_map.ravel()) == found.grains.points).all()
    assert found.grains.points.all()
    return found.labelling.code[found.grains.grain_map]


@pytest.mark.parametrize(
    "grains", [("--grain", 0, "--grain", 1), ("--grain", 0, 1), ("--grain", 0, "--point", 3, 12)]
)
def test_several_grains_are_one_action(user, grains):
    user.run("correct", "map.ctf", "Ferrite", *grains)
    assert (codes(user)[:10, :20] == Constituent.FERRITE).all()
    assert user.status("a")["percent"]["ferrite"] == 5
    user.run("undo")
    assert user.status("a")["percent"]["ferrite"] == 0


def test_a_box_masks_exactly_its_points_and_a_correction_gives_them_back(user):
    user.run("correct", "map.ctf", "not steel", "--box", 14, 24, 5, 5)
    expected = np.zeros((40, 100), bool)
    expected[5:15, 5:25] = True
    assert ((codes(user) == NOT_STEEL) == expected).all()
    status = user.status("a")
    assert (status["excluded_percent"], status["percent"]["austenite"]) == pytest.approx(
        (5, 100 * 1800 / 3800)
    )
    user.run("correct", "map.ctf", "austenite", "--point", 12, 12)
    expected[10:20, 10:20] = False
    assert ((codes(user) == NOT_STEEL) == expected).all()


def test_a_field_that_is_all_masked_does_not_count(user):
    user.run("correct", "map.ctf", "not steel", "--box", 0, 0, 39, 99)
    assert user.status("a")["scans"][0]["not_counted"] == "none of its area is steel"


@pytest.mark.parametrize("as_colours", [False, True])
def test_an_edited_label_image_comes_back_point_for_point(user, tmp_path, as_colours):
    user.run("map", "map.ctf", "--out", tmp_path / "labels.tif")
    assert (
        "Nothing was changed" in user.invoke("correct", "map.ctf", "--from", tmp_path / "labels.tif").output
    )
    edited = tifffile.imread(tmp_path / "labels.tif")
    edited[:10, :5], edited[:10, 5:10], edited[17, 30:90] = (
        Constituent.FERRITE,
        Constituent.BAINITE,
        NOT_STEEL,
    )
    colours = code_colours(regions(user).labelling.legend)
    tifffile.imwrite(tmp_path / "edited.tif", colours[edited] if as_colours else edited)
    user.run("correct", "map.ctf", "--from", tmp_path / "edited.tif")
    assert (codes(user) == edited).all()


def test_what_cannot_be_done_whole_is_refused(user, tmp_path):
    tifffile.imwrite(tmp_path / "small.tif", np.zeros((4, 10), np.uint8))
    tifffile.imwrite(tmp_path / "odd.tif", np.full((40, 100), 77, np.uint8))
    (tmp_path / "text.tif").write_text("no image")
    for arguments, message in {
        ("ferrite", "--grain", 0, 999): "has grains 0 to 39",
        ("ferrite", "--point", 0, 0, "--box", 0, 0, 40, 5): "has rows 0 to 39",
        ("ferite", "--grain", 0): "Did you mean ferrite?",
        ("ferrite",): "Give a NAME with",
        ("ferrite", "--from", tmp_path / "odd.tif"): "--from alone",
        ("--from", tmp_path / "small.tif"): "4 rows and 10 columns",
        ("--from", tmp_path / "odd.tif"): "no label of this map at row 0, column 0",
        ("--from", tmp_path / "text.tif"): "cannot be read as a TIFF",
    }.items():
        assert message in user.invoke("correct", "map.ctf", *arguments).output
    assert read_contents(user.store).history == []
