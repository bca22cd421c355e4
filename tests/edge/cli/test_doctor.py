import shutil
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from phasewatch.cli.main import main
from phasewatch.models import gpu
from phasewatch.store.health import Health
from phasewatch.store.writing.health import sole_daemon, write_health
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.support.commands import json_lines
from tests.support.fake_gpu import cudaError_t, install_fake_gpu
from tests.support.stores import simulated_store


@pytest.fixture(autouse=True)
def plain_machine(monkeypatch, tmp_path):
    monkeypatch.delenv("PHASEWATCH_STORE", raising=False)
    monkeypatch.setenv("PHASEWATCH_ENGINE_CACHE", str(tmp_path / "engines"))
    monkeypatch.setattr(gpu, "has_driver", lambda: False)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=50e9))


@pytest.fixture
def store(tmp_path):
    return simulated_store(tmp_path / "store", {"coil": 1})


def doctor(*arguments):
    """The exit code, and the details of all that is not ok by (check, state)."""
    result = CliRunner().invoke(main, ["doctor", "--json", *map(str, arguments)], catch_exceptions=False)
    findings = json_lines(result.stdout)
    return result.exit_code, {(f["check"], f["state"]): f["detail"] for f in findings if f["state"] != "ok"}


def test_a_fresh_installation_is_in_order():
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0
    assert "runs on ONNX Runtime (CPU)" in result.output and "none is needed" in result.output


def test_a_missing_store_is_not_created(tmp_path):
    code, found = doctor("--store", tmp_path / "typo")
    assert (code, set(found)) == (0, {("store", "warning"), ("daemon", "warning")})
    assert not (tmp_path / "typo").exists()


def test_the_daemons_folders_and_troubles_are_looked_at(store, tmp_path):
    with sole_daemon(store):
        write_health(store, Health(state="running", heartbeat=1.0, pid=7, folders=[str(tmp_path / "share")]))
        code, found = doctor("--store", store.folder)
    assert code == 1
    assert "process 7 has stopped responding" in found["daemon", "problem"]
    assert "share cannot be read" in found["folder", "problem"]


def test_the_configuration_names_what_to_check(store, tmp_path):
    (tmp_path / "unmounted").mkdir()
    config = tmp_path / "c.toml"
    config.write_text('folders = ["unmounted"]\nstore = "store"')
    assert doctor("--config", config)[1].keys() == {("folder", "warning"), ("daemon", "warning")}
    config.write_text("fodlers = []")
    code, found = doctor("--config", config)
    assert code == 1 and "fodlers" in found["config", "problem"]


def test_damage_is_named(store):
    (scan,) = store.names("measurements")
    shutil.rmtree(store.folder / "measurements" / scan / "features")
    code, found = doctor("--store", store.folder, "--deep")
    assert code == 1 and scan in found["store", "problem"]


def test_a_damaged_model_does_not_hide_the_rest(store):
    bundle = store.models.labeler()
    promote_model(store, bundle)
    store.models.get(bundle.id).network_path.write_bytes(b"")
    code, found = doctor("--store", store.folder)
    assert code == 1 and "model.onnx is damaged" in found["model", "problem"]
    assert ("daemon", "warning") in found


def test_a_file_is_no_store(tmp_path):
    (tmp_path / "file").touch()
    assert doctor("--store", tmp_path / "file")[0] == 1


@pytest.mark.parametrize(("free_bytes", "state"), [(5e9, "warning"), (1e8, "problem")])
def test_a_filling_disk(store, monkeypatch, free_bytes, state):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free_bytes))
    assert ("disk", state) in doctor("--store", store.folder)[1]


def test_a_store_on_a_share(tmp_path, monkeypatch):
    mounts = [("/", "ext4"), (str(tmp_path / "share"), "autofs"), (str(tmp_path / "share"), "cifs")]
    partitions = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: partitions)
    for name, on_share in (("share", True), ("share2", False)):
        WritableStore(tmp_path / name / "store").create()
        assert (("disk", "problem") in doctor("--store", tmp_path / name / "store")[1]) == on_share


def test_a_gpu_is_used_or_the_reason_is_given(monkeypatch):
    tensorrt = install_fake_gpu(monkeypatch, "tensorrt_rtx")
    assert doctor() == (0, {})
    tensorrt.cuda.failing["cudaGetDeviceCount"] = cudaError_t.cudaErrorInsufficientDriver
    code, found = doctor()
    assert code == 0
    assert (
        "InsufficientDriver" in found["gpu", "warning"] and "InsufficientDriver" in found["model", "warning"]
    )
