import numpy as np
import pytest
import torch

from phasewatch.errors import Refusal
from phasewatch.models.bundle import Manifest, load_bundle
from phasewatch.models.gpu import GpuFault
from phasewatch.models.runner import open_runner
from phasewatch_train import bundle_writer
from phasewatch_train.bundle_writer import write_bundle

INPUTS = {"features": np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)}
MANIFEST = Manifest(kind="labeler", name="lab", spec={})


@pytest.fixture(autouse=True)
def engines(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("engines")
    monkeypatch.setenv("PHASEWATCH_ENGINE_CACHE", str(folder))
    return folder


@pytest.fixture
def network():
    torch.manual_seed(0)
    return torch.nn.Sequential(
        torch.nn.Linear(3, 8), torch.nn.Dropout(), torch.nn.ReLU(), torch.nn.Linear(8, 2)
    )


def test_export_is_quiet_right_and_private(tmp_path, network, engines, capfd, recwarn):
    bundle = write_bundle(tmp_path / "new" / "bundle", network, INPUTS, MANIFEST)
    assert capfd.readouterr() == ("", "") and not recwarn
    assert network.training
    features = np.ones((9, 3), np.float32)
    expected = network.eval()(torch.from_numpy(features)).detach()
    np.testing.assert_allclose(open_runner(bundle)(features), expected, atol=1e-5)
    assert b".py" not in bundle.network_path.read_bytes()
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["bundle"]
    assert len(list(engines.glob(f"{bundle.sha256[:24]}*.engine"))) == 1

    weights = bytearray(bundle.network_path.read_bytes())
    weights[weights.index(network[0].bias.detach().numpy().tobytes())] ^= 1
    bundle.network_path.write_bytes(weights)
    with pytest.raises(Refusal, match="checksum"):
        load_bundle(bundle.folder)


def test_replacing_a_bundle_keeps_other_files_and_survives_failures(tmp_path, network, engines, monkeypatch):
    folder = tmp_path / "bundle"
    starter = write_bundle(folder, network, INPUTS, Manifest(kind="labeler", name="starter", spec={}))
    assert not any(engines.iterdir())
    (folder / "notes.txt").write_text("mine")

    def no_engine(bundle):
        raise GpuFault("the driver is old")

    monkeypatch.setattr(bundle_writer, "build_and_cache", no_engine)
    second = write_bundle(folder, network, INPUTS, MANIFEST)
    assert second.id != starter.id
    assert second.manifest.network_sha256 == starter.manifest.network_sha256

    network[3].bias.data[0] = torch.nan
    with pytest.raises(Refusal, match="diverged"):
        write_bundle(folder, network, INPUTS, MANIFEST)
    assert load_bundle(folder).id == second.id
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(tmp_path.iterdir()) == [folder]


def test_an_export_that_differs_from_torch_is_not_written(tmp_path):
    class Moody(torch.nn.Module):
        def forward(self, features):
            return features + float(torch.onnx.is_in_onnx_export()) + 1

    with pytest.raises(Refusal, match="differs from the trained one"):
        write_bundle(tmp_path / "bundle", Moody(), INPUTS, MANIFEST)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_what_is_not_a_bundle_is_left_alone(tmp_path, network, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(Refusal, match="is not a model bundle"):
            write_bundle(target, network, INPUTS, MANIFEST)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]
