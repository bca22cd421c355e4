"""The daemon's memory over a long stream of scans, and its CPU beside an archive of old files.

python -m tests.benchmarks.soak_resources [memory] [idle]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from phasewatch.daemon.listing import look_at
from phasewatch.store.writing.store import WritableStore
from tests.benchmarks.measuring import print_rows
from tests.support.daemons import counts, export, is_idle, running_daemon, wait_for

SCANS = 2000
BATCH = 200
OLD_FILES = 50_000
IDLE_S = 120


def memory(scratch):
    folder, store, megabytes = scratch / "exports", WritableStore(scratch / "store"), []
    with running_daemon(folder, store, stderr=subprocess.DEVNULL) as daemon:
        for start in range(0, SCANS, BATCH):
            for number in range(start, start + BATCH):
                export(folder / f"coil-{number // 5}/{number}.ctf", number, rows=60, columns=80)
            stored = start + BATCH
            wait_for(
                lambda n=stored: len(store.names("measurements")) == n and is_idle(store, daemon), 3000, 1
            )
            (worker,) = daemon.children()
            megabytes.append((worker.pid, (daemon.memory_info().rss + worker.memory_info().rss) / 1e6))
    assert sum(counts(store).values()) == SCANS
    assert len({pid for pid, _ in megabytes}) == 1
    first, last = megabytes[0][1], megabytes[-1][1]
    yield (
        f"Memory of daemon and worker after {BATCH} and after {SCANS:,} scans",
        f"{first:.0f} MB, {last:.0f} MB ({1000 * (last - first) / (SCANS - BATCH):.0f} kB a scan)",
        "flat",
    )


def idle(scratch):
    folder, store, handled = scratch / "exports", WritableStore(scratch / "store"), []
    for number in range(OLD_FILES):
        path = folder / f"{2000 + number // 2000}/coil-{number // 20}/{number}.ctf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        handled.append((str(path), look_at(folder, path).signature.encode()))
    store.create()
    store.index.write("handled", handled)  # as if the daemon had read them over the years

    with running_daemon(folder, store, stderr=subprocess.DEVNULL) as daemon:
        wait_for(lambda: is_idle(store, daemon))
        time.sleep(5)

        def cpu_s():
            return sum(sum(process.cpu_times()[:2]) for process in (daemon, *daemon.children()))

        before_s = cpu_s()
        time.sleep(IDLE_S)
        percent = 100 * (cpu_s() - before_s) / IDLE_S
        export(path.with_name("new.ctf"))
        closed = time.monotonic()
        wait_for(lambda: store.names("measurements"), every_s=0.01)
        latency_s = time.monotonic() - closed
    yield f"Idle daemon with {OLD_FILES:,} old files", f"{percent:.1f} % of a core", "under 2 %"
    yield "A small scan among them, from close to stored", f"{latency_s:.2f} s", "under 2 s"


def rows(soaks=(memory, idle)):
    for soak in soaks:
        with tempfile.TemporaryDirectory() as scratch:
            yield from soak(Path(scratch))


if __name__ == "__main__":
    print_rows(rows([globals()[name] for name in sys.argv[1:]]) if sys.argv[1:] else rows())
