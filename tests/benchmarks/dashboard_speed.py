"""The dashboard in a pseudo-terminal, on a store of 10,000 scans.

Times run from the key press or the start of the process to the last byte of the screen that answers it.
"""

import os
import pty
import re
import select
import subprocess
import sys
import tempfile
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from phasewatch.samples.contents import read_contents
from phasewatch.simulator.recipe import Instrument, Recipe
from phasewatch.simulator.steel import simulate
from tests.benchmarks.measuring import FULL_SIZE, print_rows
from tests.support.alterations import another_field
from tests.support.labs import striped
from tests.support.stores import add_scan, large_store

STYLE = re.compile(rb"\x1b\[[0-9;]*m")
DOWN, RIGHT, END, HOME, ESCAPE = "\x1b[B", "\x1b[C", "\x1b[F", "\x1b[H", "\x1b[27u"
LIST_KEYS = ((DOWN, "▶"), (DOWN, "▶"), (END, "coil-00001"), (HOME, "full-size"), ("\t", "▶"), ("\x1b[Z", "▶"))
SCREEN_KEYS = (("c", "by sample number"), (ESCAPE, "Arrivals"), ("\r", "Fractions from"), ("\r", "Hit rate"))
MAP_KEYS = (*((key, "▀") for key in "23451+n-"), (RIGHT, "sure"))


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def seconds_until(self, text, started):
        seen = b""
        while text.encode() not in STYLE.sub(b"", seen):
            assert select.select([self.descriptor], [], [], 60)[0], f"never saw {text}"
            seen += os.read(self.descriptor, 1 << 20)
        return self.drain(0.003) - started

    def drain(self, quiet_s):
        """The time of the last byte before a pause."""
        last = time.perf_counter()
        while select.select([self.descriptor], [], [], quiet_s)[0]:
            os.read(self.descriptor, 1 << 20)
            last = time.perf_counter()
        return last

    def press(self, key, text):
        self.drain(1.0)
        started = time.perf_counter()
        os.write(self.descriptor, key.encode())
        return self.seconds_until(text, started)


@contextmanager
def dashboard(store, columns, lines):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (lines, columns))
    command = [sys.executable, "-m", "phasewatch.cli", "dashboard", "--store", store.folder]
    environment = {
        name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")
    }
    environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def key_row(what, terminal, keys):
    times_ms = [1000 * terminal.press(*key) for key in keys]
    return what, f"{median(times_ms):.0f} ms, slowest {max(times_ms):.0f}", "under 100 ms"


def new_result_s(store, terminal, number):
    """From the time in the scan's record. Adding it goes on after the commit, so it runs beside the wait."""
    started, started_at = time.perf_counter(), time.time()
    with ThreadPoolExecutor() as pool:
        adding = pool.submit(add_scan, store, striped(30, number), f"coil-00000/new-{number}.ctf")
        seen_at = started_at + terminal.seconds_until(f"new-{number}.ctf", started)
    return seen_at - read_contents(store).by_id[adding.result()].record.time


def dashboard_rows(store, columns, lines):
    where = f"Dashboard at {columns} x {lines}, 10,000 scans"
    started = time.perf_counter()
    with dashboard(store, columns, lines) as terminal:
        yield f"{where}: open", f"{terminal.seconds_until('coil-01999', started):.2f} s", "under 1.5 s"
        yield key_row(f"{where}: a key in a list", terminal, LIST_KEYS)
        yield key_row(f"{where}: a key that opens a screen", terminal, SCREEN_KEYS)
        seconds = terminal.seconds_until("▀", time.perf_counter())
        yield f"{where}: the first full-size map, after its screen opens", f"{seconds:.2f} s", ""
        terminal.drain(4.0)
        yield key_row(f"{where}: a key on a full-size map", terminal, MAP_KEYS)
        terminal.press(ESCAPE, "Fractions from")
        terminal.press(ESCAPE, "Arrivals")
        terminal.drain(1.0)
        seconds = new_result_s(store, terminal, columns)
        yield f"{where}: a new result", f"{seconds:.2f} s", "under 1 s"


def rows():
    recipe = Recipe(fractions={"ferrite": 0.3, "bainite": 0.3, "martensite": 0.4})
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store = large_store(scratch / "store")
        scan = simulate(recipe, Instrument(), FULL_SIZE, 0).scan
        for seed, size in enumerate(((80, 24), (200, 60))):
            add_scan(store, another_field(scan, seed), f"full-size/{seed}.ctf")
            yield from dashboard_rows(store, *size)


if __name__ == "__main__":
    print_rows(rows())
