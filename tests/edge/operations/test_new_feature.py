"""Adding a feature must stop neither a stored labeler nor a stored measurement."""

import shutil

import msgspec
import numpy as np
import pytest

from phasewatch.constituents import labeler
from phasewatch.errors import Refusal
from phasewatch.grains import feature_names, measurement
from phasewatch.grains.feature_builder import FeatureBuilder
from phasewatch.models.bundle import MANIFEST_FILE, STARTER_DIR, load_bundle
from phasewatch.operations import labelling
from phasewatch.operations.sample_models import relabel
from phasewatch.samples.contents import read_contents
from phasewatch.store.maps import load_measurement
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.support.stores import add_scan, simulated_store

ADDED = "doubled_gam_deg"


def add_feature(patch):
    finish = FeatureBuilder.finish

    def finish_with_it(table, *arguments):
        table[ADDED] = 2 * table["gam_deg"]
        return finish(table, *arguments)

    patch.setitem(feature_names.COLUMN, ADDED, len(feature_names.COLUMN))
    patch.setattr(FeatureBuilder, "finish", finish_with_it)
    for module in (measurement, labeler, labelling):
        patch.setattr(module, "FEATURE_VERSION", feature_names.FEATURE_VERSION + 1)


def labeler_of_added_feature(folder):
    """The starter, taking the added feature in place of gam_deg and scaled so that its answers are equal."""
    shutil.copytree(STARTER_DIR, folder)
    manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes())
    (entry,) = (each for each in manifest["spec"]["inputs"] if each["feature"] == "gam_deg")
    entry |= {key: 2 * entry[key] for key in ("lowest", "highest", "log_floor")}
    entry |= {"feature": ADDED, "offset": entry["offset"] + float(np.log(2))}
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    return load_bundle(folder)


def test_an_old_labeler_names_a_new_scan_as_before(tmp_path, monkeypatch):
    expected = read_contents(simulated_store(tmp_path / "before", {"coil": 2})).sample("coil").fields[1]
    scan = load_measurement(WritableStore(tmp_path / "before"), expected.id).scan
    store = simulated_store(tmp_path / "store", {"coil": 1})
    add_feature(monkeypatch)
    add_scan(store, scan, "coil/new.ctf")
    field = read_contents(store).find("new.ctf")
    assert field.record.feature_version == expected.record.feature_version + 1
    assert (field.model, field.percent) == (expected.model, expected.percent)


def test_a_new_labeler_names_an_old_measurement_from_its_points(tmp_path, monkeypatch):
    store = simulated_store(tmp_path / "store", {"coil": 1})
    add_feature(monkeypatch)
    bundle = labeler_of_added_feature(tmp_path / "model")
    promote_model(store, bundle)
    done = relabel(store, "coil")
    (old,), (new,) = done.before.fields, done.after.fields
    assert (new.model, new.percent) == (bundle.id, pytest.approx(old.percent))
    assert np.isnan(load_measurement(store, old.id).grains.features[:, -1]).all()
    assert load_measurement(store, new.id).grains.features[:, -1].any()


def test_a_labeler_from_a_later_phasewatch_is_refused(tmp_path):
    with pytest.raises(Refusal, match=f"needs the feature {ADDED}"):
        labeler.Labeler(labeler_of_added_feature(tmp_path / "model"))
