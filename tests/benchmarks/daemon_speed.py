"""Wall times of the daemon and the store, on simulated maps: python -m tests.benchmarks.daemon_speed"""

import os
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from phasewatch.memory import collect_rarely
from phasewatch.operations import actions, filing
from phasewatch.operations.answers import ask
from phasewatch.operations.grades import set_grade
from phasewatch.operations.reporting import write_report
from phasewatch.samples.contents import ContentsReader, read_contents, shared_reader
from phasewatch.simulator.exports import write_scan
from phasewatch.simulator.recipe import Instrument
from phasewatch.simulator.steel import simulate
from phasewatch.store.health import read_health
from phasewatch.store.space import folder_bytes
from phasewatch.store.writing.models import promote_model
from phasewatch.store.writing.store import WritableStore
from tests.benchmarks.measuring import FULL_SIZE, RECIPE, command_s, print_rows
from tests.support.daemons import counts, export, is_idle, running_daemon, wait_for
from tests.support.labs import sheet_row, striped
from tests.support.stores import add_scan, add_sheet, large_store, other_labeler

ARCHIVE = 8
LIVE = 5
SMALL_SCANS = 300


def write_archive(folder):
    for each in (folder, folder.parents[1] / "binary/coil"):
        each.mkdir(parents=True)
    for number in range(ARCHIVE):
        scan = simulate(RECIPE, Instrument(), FULL_SIZE, 11 + number).scan
        write_scan(scan, folder / f"{number}.ctf")
    write_scan(scan, folder.parents[1] / "binary/coil/0.cpr")
    os.sync()


def seconds_each(folder, store):
    """The wall time from the first of a folder's scans to the last, for each after the first."""
    started = time.time()
    command_s("watch", folder, "--store", store.folder, "--once")
    times = sorted(scan.time for scan in read_contents(store).scans if scan.time > started)
    return (times[-1] - times[0]) / (len(times) - 1)


def megabytes_each(store):
    size_bytes = sum(folder_bytes(store.folder / kind) for kind in ("measurements", "labellings"))
    return f"{size_bytes / 1e6 / len(store.names('measurements')):.1f} MB"


def full_size_rows(scratch):
    store, archive = WritableStore(scratch / "full"), scratch / "archive"
    times_s = []
    for _ in range(3):
        shutil.rmtree(store.folder, ignore_errors=True)
        os.sync()
        times_s.append(seconds_each(archive, WritableStore(store.folder)))
    yield "Each further full-size .ctf through the daemon", f"{min(times_s):.2f} s", ""
    yield "A stored full-size map, from a .ctf", megabytes_each(store), "20 MB"
    shutil.rmtree(store.folder)
    command_s("watch", scratch / "binary", "--store", store.folder, "--once")
    yield "The same from a .crc, whose angles have more digits", megabytes_each(store), ""


def small_scan_rows(scratch):
    folders = [scratch / f"small-{run}" for run in range(3)]
    for number in range(SMALL_SCANS):
        run = number % len(folders)
        export(folders[run] / f"new-{run}-{number // 15}/{number}.ctf", number, rows=40, columns=50)
    for stored in (100, 20_000):
        store = large_store(scratch / f"with-{stored}", stored)
        os.sync()
        rate = 1 / min(seconds_each(folder, store) for folder in folders)
        yield f"Small scans through the daemon, {stored:,} stored", f"{rate:.0f} a second", "25 a second"
        shutil.rmtree(store.folder)


def live_rows(archive, folder, store):
    (folder / "live").mkdir(parents=True)
    reader, latencies_s = ContentsReader(store), []
    reader.read()
    stored = len(store.names("measurements"))
    started = time.perf_counter()
    with running_daemon(folder, store, stderr=subprocess.DEVNULL) as daemon:
        wait_for(lambda: read_health(store).pid == daemon.pid, every_s=0.01)
        watching_s = time.perf_counter() - started
        wait_for(lambda: is_idle(store, daemon))
        warm_s = time.perf_counter() - started
        for number in range(LIVE):
            shutil.copy(archive / f"{number}.ctf", folder / "live")
            closed = time.perf_counter()
            wait_for(lambda n=number: len(store.names("measurements")) > stored + n, every_s=0.01)
            assert len(reader.read().sample("live").counted) == number + 1
            latencies_s.append(time.perf_counter() - closed)
            time.sleep(1)
    yield "Daemon's start, 10,000 scans stored: watching", f"{watching_s:.2f} s", ""
    yield "The same: model and kernels loaded", f"{warm_s:.2f} s", ""
    yield "Full-size .ctf, from close to totals", f"{median(latencies_s):.2f} s", "under 2 s"


def status_rows(store):
    for seed, command in enumerate((["status", "--json"], ["status"])):
        what, status_s = " ".join(command), partial(command_s, *command, "--store", store.folder)
        yield f"{what}, 10,000 scans: the first time", f"{status_s():.2f} s", ""
        yield f"{what}: again", f"{median(status_s() for _ in range(3)):.2f} s", "under 2 s"
        add_scan(store, striped(30, seed), f"coil-00000/new-{seed}.ctf")
        yield f"{what}: after one new scan", f"{status_s():.2f} s", "under 2 s"


def action_rows(store, scratch):
    """As a server or a dashboard does them: the time ends when it has read the store again."""
    add_sheet(store, [sheet_row(name, "martensite_max=65") for name in read_contents(store).samples])
    collect_rarely()
    reader, name = shared_reader(store), "coil-00001"
    field = reader.read().sample(name).maps[0]
    for what, action in {
        "exclude": partial(actions.exclude, store, field, "scratched"),
        "include": partial(actions.include, store, field),
        "move to a new sample": partial(filing.assign, store, field, "edge"),
        "undo": partial(actions.undo, store),
        "enter a value": partial(filing.enter, store, name, ["C=0.2"]),
        "set a limit": partial(set_grade, store, name, ["martensite_max=50"]),
        "draw a round of checks": partial(ask, store, name, "check"),
        "issue a certificate": partial(write_report, store, name, scratch / "report.pdf"),
    }.items():
        started = time.process_time()
        action()
        reader.latest()
        yield f"Processor time to {what}, 10,000 scans", f"{time.process_time() - started:.2f} s", "under 2 s"


def rows():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store, archive = large_store(scratch / "store"), scratch / "archive/coil"
        yield from status_rows(store)
        (scratch / "empty").mkdir()
        seconds = command_s("watch", scratch / "empty", "--store", store.folder, "--once")
        yield "watch --once with nothing new, 10,000 scans", f"{seconds:.2f} s", ""

        yield from action_rows(store, scratch)
        yield from small_scan_rows(scratch)
        write_archive(archive)
        yield from full_size_rows(scratch)
        yield from live_rows(archive, scratch / "exports", store)
        promote_model(store, other_labeler(scratch / "model"))
        seconds = command_s("relabel", "live", "--store", store.folder)
        yield f"relabel, {LIVE} full-size fields among 10,000", f"{seconds:.2f} s", ""

        for what, command, options in (
            ("backfill, one worker", "backfill", ["--workers", 1]),
            ("backfill, two workers", "backfill", ["--workers", 2]),
        ):
            seconds = command_s(command, archive.parent, "--store", scratch / "filled", *options)
            assert counts(WritableStore(scratch / "filled")) == {"coil": ARCHIVE}
            shutil.rmtree(scratch / "filled")
            yield f"{what}, {ARCHIVE} full-size .ctf files", f"{seconds:.1f} s", ""


if __name__ == "__main__":
    print_rows(rows())
