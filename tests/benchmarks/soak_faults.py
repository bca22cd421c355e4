"""Kills, a full disk and a lost Dask worker must each end in the totals of a clean run.

    python -m tests.benchmarks.soak_faults [kills] [full_disk] [lost_worker]

The full disk is a small tmpfs, and mounting it needs root.
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from phasewatch.samples.contents import ContentsReader, read_contents
from phasewatch.samples.loading import load_analysis
from phasewatch.store.health import read_health
from phasewatch.store.verify import find_damage
from phasewatch.store.writing.store import WritableStore
from tests.benchmarks.measuring import print_rows
from tests.support.alterations import cut
from tests.support.daemons import (
    PHASEWATCH,
    export,
    has_ended,
    is_idle,
    run_phasewatch,
    running_daemon,
    save,
    totals,
    wait_for,
)
from tests.support.maps import patchwork

KILLS = 200
TARGET = "the totals of a clean run"
QUIETLY = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def add_export(folder, number):
    """Mostly new fields in three formats, and now and then a copy, a trimmed copy or a changed sheet."""
    path = export(folder / f"coil-{number % 7}/{number}{('.ctf', '.ang', '.cpr')[number % 3]}", number)
    if number % 15 == 0:
        export(folder / f"coil-{(number + 1) % 7}" / path.name, number)
    if number % 22 == 0:
        save(path.with_name(f"{number} trimmed.ctf"), cut(patchwork(24, 30, number), np.s_[2:]))
    if number % 40 == 0:
        (folder / "samples.csv").write_text(f"sample,C\ncoil-1,{0.1 + number / 1e4}\n")


def assert_like_a_clean_run(folder, store):
    clean = WritableStore(folder.with_name("clean"))
    assert run_phasewatch("watch", folder, "--store", clean.folder, "--once").returncode == 0
    assert totals(store) == totals(clean)
    assert read_contents(store).rows == read_contents(clean).rows
    assert store.names("measurements") == clean.names("measurements")
    assert (read_contents(store).refused, find_damage(store, deep=True)) == ([], [])
    return {field.id: field.percent for field in read_contents(clean).scans}


def poll(store, stop):
    """Everything that a reader sees is whole, and nothing that it has seen goes away."""
    reader, seen, reads = ContentsReader(store), {}, 0
    while not stop.wait(0.02):
        if not reader.changed():
            continue
        lab, reads = reader.read(), reads + 1
        assert not lab.damaged, lab.damaged
        assert seen.keys() <= lab.by_id.keys()
        for field in lab.scans:
            if field.id not in seen:
                seen[field.id] = load_analysis(store, field).percent
            assert field.percent == seen[field.id]
    return seen, reads


def kills(scratch):
    folder, store, rng = scratch / "exports", WritableStore(scratch / "store"), random.Random(0)
    stop, written, mid_commit, worker_kills = threading.Event(), 0, 0, 0
    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(poll, store, stop)
        try:
            for _ in range(KILLS):
                stored = len(store.names("measurements"))
                while written < stored + 8:
                    add_export(folder, written := written + 1)
                with running_daemon(folder, store, **QUIETLY) as daemon:
                    if rng.random() < 0.2:
                        time.sleep(rng.uniform(0, 2))  # while it starts
                    else:
                        wait_for(lambda n=stored: len(store.names("measurements")) > n, every_s=0.01)
                        time.sleep(rng.uniform(0, 0.25))
                    workers = daemon.children()
                    if workers and rng.random() < 0.1:
                        workers[0].kill()
                        worker_kills += 1
                        workers = wait_for(lambda old=workers: set(daemon.children()) - set(old))
                    daemon.kill()
                wait_for(lambda workers=workers: all(map(has_ended, workers)))
                mid_commit += any(store.local.glob("staging/*"))
            assert run_phasewatch("watch", folder, "--store", store.folder, "--once").returncode == 0
        finally:
            stop.set()
    (seen, reads), clean = polling.result(), assert_like_a_clean_run(folder, store)
    assert seen.items() <= clean.items()
    assert not any(store.local.glob("staging/*"))
    yield (
        f"{KILLS} kill -9s of the daemon and {worker_kills} of its worker, over {written} fields",
        f"equal; a record lay half written after {mid_commit}; {reads} reads, all whole",
        TARGET,
    )


def full_disk(scratch):
    what, folder, disk = "A full disk, with a restart while it is full", scratch / "exports", scratch / "disk"
    if os.geteuid():
        yield what, "not run: it needs root", TARGET
        return
    for number in range(40):
        add_export(folder, number)
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1500k", "tmpfs", disk], check=True)
    try:
        store = WritableStore(disk / "store")

        def says_so(daemon):
            health = read_health(store)
            return health.pid == daemon.pid and "No space left" in "".join(health.problems)

        with running_daemon(folder, store, **QUIETLY) as daemon:
            wait_for(lambda: says_so(daemon))
        subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler"], check=False, **QUIETLY)
        assert run_phasewatch("status", "--store", store.folder, "--json").returncode == 0
        with running_daemon(folder, store, **QUIETLY) as daemon:
            wait_for(lambda: says_so(daemon))
            stored = len(store.names("measurements"))
            subprocess.run(["mount", "-o", "remount,size=50m", disk], check=True)
            wait_for(lambda: is_idle(store, daemon) and not read_health(store).problems)
        fields = len(assert_like_a_clean_run(folder, store))
    finally:
        subprocess.run(["umount", disk], check=True)
    yield what, f"equal; it filled after {stored} of {fields} fields", TARGET


def lost_worker(scratch):
    folder, store = scratch / "exports", WritableStore(scratch / "store")
    for number in range(60):
        add_export(folder, number)
    backfill = psutil.Popen(
        [PHASEWATCH, "backfill", folder, "--store", store.folder, "--workers", "2"], **QUIETLY
    )
    wait_for(lambda: len(store.names("measurements")) >= 10)
    workers = [child for child in backfill.children(recursive=True) if child.net_connections()]
    listeners = [each for process in (backfill, *workers) for each in process.net_connections()]
    assert len(workers) == 2
    assert {each.laddr.ip for each in listeners} == {"127.0.0.1"}
    workers[0].kill()
    stored = len(store.names("measurements"))
    assert backfill.wait() == 0
    fields = len(assert_like_a_clean_run(folder, store))
    yield "Backfill that loses one of two workers", f"equal; lost after {stored} of {fields} fields", TARGET


def rows(soaks=(kills, full_disk, lost_worker)):
    for soak in soaks:
        with tempfile.TemporaryDirectory() as scratch:
            yield from soak(Path(scratch))


if __name__ == "__main__":
    print_rows(rows([globals()[name] for name in sys.argv[1:]]) if sys.argv[1:] else rows())
