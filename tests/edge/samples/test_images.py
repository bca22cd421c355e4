"""A sample's images are read by its own CNN, for its row as it now stands."""

import msgspec
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from phasewatch.io.sem.sem_image import SemImage
from phasewatch.models.bundle import CHECK_FILE, MANIFEST_FILE, NETWORK_FILE, Manifest, load_bundle
from phasewatch.ms_sigma.cnn_spec import CnnSpec
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.operations import actions, filing
from phasewatch.operations.sample_models import relabel
from phasewatch.samples.contents import read_contents
from phasewatch.sheet.row import SampleRow
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.support.micrographs import etched
from tests.support.stores import add_scan, add_sheet


def manganese_cnn(folder, kelvin_per_percent):
    """A network that ignores the image and answers in proportion to the manganese."""
    shapes = {"tiles": [1, 336, 336], "numbers": [6], "output": [2]}
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
        for name, shape in shapes.items()
    )
    weights = np.zeros((6, 2), np.float32)
    weights[1, 0] = kelvin_per_percent
    node = helper.make_node("MatMul", ["numbers", "weights"], ["output"])
    graph = helper.make_graph([node], "cnn", inputs, [output], [numpy_helper.from_array(weights, "weights")])
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 18)])
    spec = CnnSpec(um_per_px=0.05, ranges={"C": (0.1, 0.3), "Mn": (3, 6)}, error95_k=10, beats_physical=True)
    manifest = Manifest(kind="ms_sigma", name="cnn", spec=msgspec.to_builtins(spec) | {"most_novelty": 1})
    folder.mkdir()
    (folder / NETWORK_FILE).write_bytes(model.SerializeToString())
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    np.savez(
        folder / CHECK_FILE, **{name: np.ones((2, *shapes[name]), np.float32) for name in list(shapes)[:2]}
    )
    return load_bundle(folder)


def sheet(store, manganese):
    specimen = Specimen(composition={"C": 0.2, "Mn": manganese}, stress_mpa=100, um_per_px=0.05)
    add_sheet(store, [SampleRow(sample=name, specimen=specimen) for name in ("old", "new")])


def test_the_estimate_follows_the_sheet_but_not_a_promotion(tmp_path):
    store = WritableStore(tmp_path / "store")

    def estimate(name):
        ms = read_contents(store).sample(name).ms
        return ms.ms_sigma_c if ms.method == "cnn" else ms.method

    add_scan(store, SemImage(etched(seed=1), None), "old/1.tif")
    promote_model(store, manganese_cnn(tmp_path / "first", 60))
    add_scan(store, SemImage(etched(seed=2), None), "new/1.tif")
    assert estimate("new") == "none"
    sheet(store, manganese=4)
    assert (estimate("old"), estimate("new")) == ("physical", pytest.approx(240))

    promote_model(store, manganese_cnn(tmp_path / "second", 50))
    add_scan(store, SemImage(etched(seed=3), None), "new/2.tif")
    sheet(store, manganese=5)
    assert estimate("new") == pytest.approx(300)
    assert [ms.images_used for ms in read_contents(store).sample("new").ms_by_image()] == [1, 2]
    filing.enter(store, "new", ["Mn=3"])
    assert estimate("new") == pytest.approx(180)

    relabel(store, "old")
    assert estimate("old") == pytest.approx(250)
    actions.exclude(store, read_contents(store).find("old/1.tif"), "charging")
    assert estimate("old") == "physical"
