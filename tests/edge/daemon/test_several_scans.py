"""Files of several scans, files that cannot be read, and --phase, through each way in."""

import json
import logging
import shutil
from dataclasses import replace

import h5py
from PIL import Image

from phasewatch.constituents.labeler import starter_labeler
from phasewatch.daemon import jobs, scan_job
from phasewatch.daemon.listing import look_at
from phasewatch.settings import Settings
from phasewatch.store.writing.store import WritableStore
from tests.support.commands import invoke, json_lines
from tests.support.daemons import counts, export, run_phasewatch
from tests.support.maps import IRON, patchwork
from tests.support.micrographs import etched
from tests.support.vendor_files import add_electron_image, add_processed_map, write_edax_h5, written


def append_scan(path, seed, rows=24):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_edax_h5(patchwork(rows, 30, seed), path, name=f"Scan {seed}", mode="a")
    return path


def analyzed(*arguments):
    return json_lines(invoke("analyze", "--json", *arguments).stdout)


def test_each_scan_of_a_file_counts_once(daemon):
    path = append_scan(daemon.folder / "a/project.oh5", 1)
    daemon.step()
    assert counts(daemon.store) == {"a": 1}
    append_scan(path, 2)
    daemon.step()
    assert counts(daemon.store) == {"a": 2}
    shutil.copy(path, path.with_name("copy.oh5"))
    daemon.restart()
    daemon.step()
    assert counts(daemon.store) == {"a": 2}
    append_scan(path, 3)
    append_scan(path, 4, rows=1)
    daemon.pause()
    assert counts(daemon.store) == {"a": 3}
    assert [each.reason[:27] for each in daemon.contents.refused] == ["Scan 4: this is a line scan"]


def test_analyze_and_backfill_give_each_scan(tmp_path):
    path, store = tmp_path / "exports/a/project.oh5", WritableStore(tmp_path / "store")
    append_scan(append_scan(path, 1), 2)
    lines = analyzed(path, "--out", tmp_path / "out")
    assert [(line["part"], line["state"]) for line in lines] == [
        ("Scan 1", "complete"),
        ("Scan 2", "complete"),
    ]
    assert not set(lines[0]["outputs"]) & set(lines[1]["outputs"])
    assert "project.oh5 [Scan 2]" in invoke("analyze", path).stdout
    for fields in (2, 3):
        done = run_phasewatch("backfill", tmp_path / "exports", "--store", store.folder, "--workers", 1)
        assert (done.returncode, counts(store)) == (0, {"a": fields})
        shutil.copy(path, path.with_name(f"copy {fields}.oh5"))
        append_scan(path, fields + 1)


def test_an_h5oina_gives_one_field_and_its_image(daemon):
    (daemon.folder / "a").mkdir()
    for seed in (1, 2):
        scan, path = patchwork(24, 30, seed), daemon.folder / f"a/Map Data {seed}.h5oina"
        export(path, seed, unindexed=1)
        add_processed_map(path, scan)
        add_electron_image(path, etched())
        with h5py.File(path, "a") as file:
            file["1/EBSD/Header/Specimen Label"] = ["Coil 17"]
    daemon.pause()
    (sample,) = daemon.contents.samples.values()
    assert [field.record.processed for field in sample.counted] == [True, True]
    assert len(sample.images) == 1


def test_what_cannot_be_read_is_listed_once_and_other_files_are_silent(daemon, caplog):
    for name in (
        "map.bcf",
        "Project 1.OIPX",
        "map.ctf.zip",
        "notes.txt",
        "report.pdf",
        "tensile.csv",
        "all.zip",
    ):
        (daemon.folder / name).write_text("load,strain\n1,2\n")
    (daemon.folder / "points.txt").write_text("phi1 Phi phi2 x y\n1 2 3 0 0\n")
    for name, dataset in {"other.h5": "Site/EBSD/Map/EulerAngles", "weights.h5": "dense/kernel"}.items():
        with h5py.File(daemon.folder / name, "w") as file:
            file[dataset] = [1.0]
    with caplog.at_level(logging.WARNING, "phasewatch"):
        daemon.pause()
        (daemon.folder / "Project 1.OIPX").write_text("saved again")
        daemon.restart()
        daemon.pause()
    refused = {each.file: each.reason for each in daemon.contents.refused}
    assert set(refused) == {"map.bcf", "Project 1.OIPX", "map.ctf.zip", "other.h5", "points.txt"}
    assert all("export" in reason for reason in refused.values())
    assert len(caplog.records) == len(refused)
    assert len(analyzed(daemon.folder)) == len(refused)


def test_a_map_is_not_taken_for_the_sidecar_of_an_image(tmp_path):
    for stem in ("site1", "site2"):
        Image.fromarray(etched()).save(tmp_path / f"{stem}.tif")
    written(patchwork(), tmp_path / "table.txt").rename(tmp_path / "site1.txt")
    (tmp_path / "site2.txt").write_text("$CM_MAG 95\n")
    for arguments in ([tmp_path], sorted(tmp_path.iterdir())):
        assert [line["kind"] for line in analyzed(*arguments)] == ["sem", "ebsd", "sem"]


def test_the_hint_for_a_phase_works_for_analyze_and_for_watch(tmp_path):
    (tmp_path / "exports/a").mkdir(parents=True)
    scan = replace(patchwork(), phases=(IRON[0], replace(IRON[1], name="Second")))
    path, store = written(scan, tmp_path / "exports/a/map.ctf"), tmp_path / "store"
    assert '--phase "Second=fcc"' in analyzed(path)[0]["warnings"][0]
    austenite = analyzed(path, "--phase", "Second=fcc")[0]["percent"]["austenite"]
    assert austenite > 5
    for options in ([], ["--phase", "Second=fcc"]):
        assert (
            run_phasewatch("watch", tmp_path / "exports", "--store", store, "--once", *options).returncode
            == 0
        )
    assert invoke("relabel", "a", "--store", store).exit_code == 0
    (sample,) = json.loads(invoke("status", "--json", "--store", store).stdout)["samples"]
    assert sample["percent"]["austenite"] == austenite


def test_a_file_that_changes_while_it_is_analysed_is_not_stored(tmp_path, monkeypatch):
    path, kept, analyze_scan = append_scan(tmp_path / "project.oh5", 1), [], scan_job.analyze_scan

    def overwritten_meanwhile(*arguments):
        path.write_bytes(path.read_bytes() + b"more")
        return analyze_scan(*arguments)

    monkeypatch.setattr(scan_job, "analyze_scan", overwritten_meanwhile)
    job = jobs.ReadScan(look_at(tmp_path, path), quiet=True)
    outcome = scan_job.run_scan_job(job, starter_labeler(), Settings(), kept.append)
    assert (outcome, kept) == (jobs.Changed(look_at(tmp_path, path)), [])
