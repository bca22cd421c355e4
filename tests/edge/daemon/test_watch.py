"""The real thing: `phasewatch watch` and its worker, in processes of their own."""

import json
import shutil
import socket
import time

import psutil
import pytest

from phasewatch.config import Config
from phasewatch.daemon import jobs
from phasewatch.daemon.listing import look_at
from phasewatch.daemon.worker import Worker
from phasewatch.samples.contents import read_contents
from phasewatch.store.health import read_health
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.support.daemons import (
    counts,
    export,
    has_ended,
    is_idle,
    run_phasewatch,
    running_daemon,
    totals,
    wait_for,
)
from tests.support.stores import other_labeler


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


@pytest.fixture
def store(tmp_path):
    return WritableStore(tmp_path / "store")


def test_real_scans_appear_and_are_there_once_after_a_restart(folder, store, real_data):
    with running_daemon(folder, store) as daemon:
        wait_for(lambda: is_idle(store, daemon))
        for sample, name in (("dc06", "DC06_2uniax.ang"), ("adi", "ADI_bcc_fcc_cropped.ang")):
            (folder / sample).mkdir()
            shutil.copy(real_data / "ebsd" / name, folder / sample)
        wait_for(lambda: counts(store) == {"adi": 1, "dc06": 1})
    assert daemon.returncode == 0
    assert run_phasewatch("watch", folder, "--store", store.folder, "--once").returncode == 0
    status = json.loads(run_phasewatch("status", "--store", store.folder, "--json").stdout)
    assert [(each["sample"], each["fields"]) for each in status["samples"]] == [("adi", 1), ("dc06", 1)]
    assert status["samples"][0]["percent"]["austenite"] > 10


def test_a_day_of_mishaps(folder, store, tmp_path, monkeypatch):
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    systemd.bind(f"\0{tmp_path.name}-{time.time_ns()}")
    systemd.settimeout(300)
    monkeypatch.setenv("NOTIFY_SOCKET", "@" + systemd.getsockname()[1:].decode())
    (tmp_path / "slow.toml").write_text("rescan_s = 3\n")
    with systemd, running_daemon(folder, store, "--config", tmp_path / "slow.toml") as daemon:
        assert {systemd.recv(999).split()[0] for _ in range(2)} == {b"READY=1", b"WATCHDOG=1"}
        export(folder / "a/1.ctf", 1)
        wait_for(lambda: counts(store) == {"a": 1})

        second = run_phasewatch("watch", tmp_path / "other", "--store", store.folder)
        assert second.returncode == 1
        assert f"Another daemon (process {daemon.pid})" in second.stderr

        (worker,) = daemon.children()
        worker.kill()
        export(folder / "a/2.ctf", 2)
        wait_for(lambda: counts(store) == {"a": 2})

        folder.rename(tmp_path / "unmounted")
        wait_for(lambda: "cannot be read" in "".join(read_health(store).problems))
        promoted = other_labeler(tmp_path / "model")
        promote_model(store, promoted)
        export(folder / "a/3.ctf", 3)
        export(folder / "b/1.ctf", 4)
        wait_for(lambda: counts(store) == {"a": 3, "b": 1} and is_idle(store, daemon))
        contents, health = read_contents(store), read_health(store)
        assert contents.sample("a").model != contents.sample("b").model == promoted.id == health.model
        assert (health.state, health.problems, contents.refused) == ("running", [], [])
        assert "ONNX" in health.runner or "TensorRT" in health.runner

        (worker,) = daemon.children()
        worker.suspend()  # so that it cannot end by noticing the closed connection
        daemon.kill()
        wait_for(lambda: has_ended(worker))
    assert read_health(store).state == "stopped"


def test_once_handles_fresh_files_and_backfill_gives_the_same(folder, tmp_path):
    for seed, name in enumerate(
        ["x/coil-1_a.ctf", "x/coil-1_b.ang", "y/heat7.1.cpr", "y/z/map.h5oina", "lone.ctf"]
    ):
        export(folder / name, seed)
    shutil.copy(folder / "x/coil-1_a.ctf", folder / "y/z/copy.ctf")
    (folder / "cut.ctf").write_bytes(export(tmp_path / "cut.ctf", 9).read_bytes()[:20_000])
    (folder / "empty.ctf").touch()
    (tmp_path / "sheet.csv").write_text("sample,C\ncoil-1,0.2\n")
    config = tmp_path / "lab.toml"
    config.write_text(
        "folders = ['exports']\nsamples = 'sheet.csv'\nquiet_period_s = 0.5\n"
        "name_patterns = ['^(?P<sample>heat\\d+)']\n[analysis]\ngrain_angle_deg = 7\n"
    )
    inside, archive = WritableStore(folder / "store"), WritableStore(tmp_path / "archive")

    assert run_phasewatch("watch", "--config", config, "--store", inside.folder, "--once").returncode == 0
    assert counts(inside) == {"coil-1": 2, "heat7": 1, "unassigned": 0, "y/z": 1}
    contents = read_contents(inside)
    assert [field.state for field in contents.sample("unassigned").fields] in (
        ["complete", "partial"],
        ["partial", "complete"],
    )
    assert [refused.file for refused in contents.refused] == ["empty.ctf"]
    assert contents.sample("heat7").settings.grain_angle_deg == 7

    done = run_phasewatch("backfill", "--config", config, "--store", archive.folder, "--workers", 1)
    assert (done.returncode, done.stdout) == (0, "Scans stored: 7. Files refused: 1.\n")
    assert totals(archive) == totals(inside)
    assert read_contents(archive).refused[0].reason == contents.refused[0].reason

    (folder / "empty.ctf").unlink()
    again = run_phasewatch("backfill", folder, "--store", archive.folder)
    assert again.stdout == "Scans stored: 0. Files refused: 0.\n"
    assert totals(archive) == totals(inside)


@pytest.mark.parametrize(("key", "limit"), [("time_limit_s", 0.01), ("memory_limit_gb", 0.001)])
def test_a_job_past_a_limit_ends_the_worker_and_names_the_key(folder, store, key, limit):
    job = jobs.ReadScan(look_at(folder, export(folder / "map.ctf")), quiet=True)
    before = set(psutil.Process().children())
    worker = Worker(store.folder, Config(**{key: limit}))
    assert key in worker.run(job, lambda: None).reason
    assert not worker.alive
    assert set(psutil.Process().children()) <= before
