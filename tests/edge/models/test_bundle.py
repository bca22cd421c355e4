import subprocess
import sys

import pytest

from phasewatch.errors import Refusal
from phasewatch.models.bundle import MANIFEST_FILE, load_bundle
from phasewatch.models.gpu import has_driver
from phasewatch.models.runner import open_runner
from tests.support.networks import linear_bundle


@pytest.fixture
def bundle(tmp_path):
    return linear_bundle(tmp_path / "bundle")


@pytest.mark.parametrize("kept_bytes", [0, 100])
def test_a_cut_network_is_refused(bundle, kept_bytes):
    bundle.network_path.write_bytes(bundle.network_path.read_bytes()[:kept_bytes])
    with pytest.raises(Refusal, match=r"model\.onnx is damaged"):
        open_runner(load_bundle(bundle.folder))


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [("", "not a model bundle"), ("[]", "not a model bundle"), ('{"format_version": 2}', "Upgrade")],
)
def test_a_bad_manifest_is_refused(bundle, manifest, reason):
    (bundle.folder / MANIFEST_FILE).write_text(manifest)
    with pytest.raises(Refusal, match=reason):
        load_bundle(bundle.folder)


def test_the_other_kind_is_refused(bundle):
    with pytest.raises(Refusal, match="holds a labeler model"):
        load_bundle(bundle.folder, "ms_sigma")


@pytest.mark.skipif(has_driver(), reason="this machine has an NVIDIA driver")
def test_without_a_driver_no_gpu_library_is_imported_and_no_telemetry_is_kept(bundle, tmp_path):
    program = (
        "import sys, pathlib; from phasewatch.models import bundle, runner;"
        "print(runner.open_runner(bundle.load_bundle(pathlib.Path(sys.argv[1]))).description);"
        "print([name for name in sys.modules if name.startswith(('cuda', 'tensorrt', 'torch'))])"
    )
    home = tmp_path / "home"
    home.mkdir()
    printed = subprocess.check_output(
        [sys.executable, "-c", program, bundle.folder], text=True, env={"HOME": home}
    )
    assert printed.splitlines() == ["ONNX Runtime (CPU)", "[]"]
    assert not any(home.iterdir())
