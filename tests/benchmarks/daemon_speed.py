"""Wall times of the daemon and the store, on simulated maps: python -m tests.benchmarks.daemon_speed"""

import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from phasewatch.samples.contents import ContentsReader
from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from phasewatch.store.health import read_health
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.support.daemons import counts, is_idle, run_phasewatch, running_daemon, wait_for
from tests.support.stores import large_store, other_labeler

FULL_SIZE = (1196, 1592)
ARCHIVE = 20
LIVE = 5


def command_s(*arguments):
    started = time.perf_counter()
    done = run_phasewatch(*arguments)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def write_archive(folder):
    """One simulated map, shifted round by a different amount each time, gives as many different fields."""
    scan = simulate(Recipe(fractions={"ferrite": 0.4, "martensite": 0.6}), Instrument(), FULL_SIZE, 0).scan
    folder.mkdir(parents=True)
    for number in range(ARCHIVE):
        names = ("euler_rad", "phase", "quality")
        arrays = {name: np.roll(getattr(scan, name), (53 * number, 71 * number), (0, 1)) for name in names}
        write_scan(replace(scan, **arrays), folder / f"{number}.ctf")


def live_rows(archive, folder, store):
    (folder / "live").mkdir(parents=True)
    reader, latencies_s = ContentsReader(store), []
    reader.read()
    started = time.perf_counter()
    with running_daemon(folder, store, stderr=subprocess.DEVNULL) as daemon:
        wait_for(lambda: read_health(store).pid == daemon.pid, every_s=0.01)
        watching_s = time.perf_counter() - started
        wait_for(lambda: is_idle(store, daemon))
        warm_s = time.perf_counter() - started
        for number in range(LIVE):
            shutil.copy(archive / f"{number}.ctf", folder / "live")
            closed = time.perf_counter()
            wait_for(lambda n=number: len(store.names("measurements")) > 10_000 + n, every_s=0.01)
            assert len(reader.read().sample("live").counted) == number + 1
            latencies_s.append(time.perf_counter() - closed)
            time.sleep(1)
    yield "Daemon's start, 10,000 scans stored: watching", f"{watching_s:.2f} s", "under 2 s"
    yield "The same: model and kernels loaded", f"{warm_s:.2f} s", ""
    yield "Full-size .ctf, from close to totals", f"{median(latencies_s):.2f} s", "under 2 s"


def rows():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store, archive = large_store(scratch / "store"), scratch / "archive/coil"
        for options in (["--json"], []):
            seconds = median(command_s("status", "--store", store.folder, *options) for _ in range(3))
            yield " ".join(["status", *options]) + ", 10,000 scans", f"{seconds:.2f} s", "under 2 s"
        (scratch / "empty").mkdir()
        seconds = command_s("watch", scratch / "empty", "--store", store.folder, "--once")
        yield "watch --once with nothing new, 10,000 scans", f"{seconds:.2f} s", "under 2 s"

        write_archive(archive)
        yield from live_rows(archive, scratch / "exports", store)
        promote_model(store, other_labeler(scratch / "model"))
        seconds = command_s("relabel", "live", "--store", store.folder)
        yield f"relabel, {LIVE} full-size fields among 10,000", f"{seconds:.2f} s", ""

        for what, command, options in (
            ("watch --once", "watch", ["--once"]),
            ("backfill, one worker", "backfill", ["--workers", 1]),
            ("backfill, two workers", "backfill", ["--workers", 2]),
        ):
            seconds = command_s(command, archive.parent, "--store", scratch / "filled", *options)
            assert counts(WritableStore(scratch / "filled")) == {"coil": ARCHIVE}
            shutil.rmtree(scratch / "filled")
            yield f"{what}, {ARCHIVE} full-size .ctf files", f"{seconds:.1f} s", ""


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
