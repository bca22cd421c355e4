"""Time and memory of the trainer's commands and doctor, on simulated stores.

The large store's 1,000 records are links to the arrays of five distinct full-size maps, so they are read from
the page cache. It also has 40 specimens with measured Ms^σ, so that both models train.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from phasewatch.constituents.names import Constituent
from phasewatch.samples.contents import read_contents
from phasewatch.sheet.row import SampleRow
from tests.benchmarks.measuring import FULL_SIZE, print_rows
from tests.support import corrected_lab, micrographs
from tests.support.stores import correct_grain, large_store


def measured(program, command, store, *options):
    started = time.monotonic()
    words = [Path(sys.executable).with_name(program), command, "--store", store.folder, *options]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(words, stdout=output, stderr=output)
        peak_kb = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:  # its ru_maxrss would include ours
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kb = int(found[1])
            time.sleep(0.01)
        _, status, usage = ended
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    assert process.returncode == 0 and "too little data" not in printed, printed
    cpu_s = usage.ru_utime + usage.ru_stime
    return f"{time.monotonic() - started:.1f} s ({cpu_s:.1f} s of CPU), {peak_kb * 1024 / 1e9:.2f} GB"


def busy_lab(folder):
    """Every third field has a correction and every sample a measurement, which fills the gate's limits."""
    store = large_store(folder, 1000, shape=FULL_SIZE)
    samples = read_contents(store).samples
    for field in [field for sample in samples.values() for field in sample.fields][::3]:
        correct_grain(store, field, 500, 500, Constituent.MARTENSITE)
    specimens = micrographs.lab(40, images=2, shape=(768, 1024))
    sheet = [SampleRow(sample=name, measured_percent={"martensite": 60}) for name in samples]
    micrographs.add_specimens(store, specimens, sheet)
    return store


def large_rows(folder):
    store = busy_lab(folder / "large")
    yield (
        "nightly, 1,000 full-size maps (linked)",
        measured("phasewatch-train", "nightly", store),
        "30 min, 4 GB",
    )
    yield "nightly with nothing new, the same store", measured("phasewatch-train", "nightly", store), ""
    yield "doctor, the same store", measured("phasewatch", "doctor", store), ""


def small_rows(folder):
    store, _ = corrected_lab.lab_store(folder / "small", 1, (300, 400))
    for command in ("nightly", "promote", "engines", "rollback", "evaluate"):
        yield f"{command}, nine maps", measured("phasewatch-train", command, store), ""
    adapting = measured("phasewatch-train", "labeler", store, "--out", folder / "bundle")
    yield "labeler, nine maps", adapting, "under 5 min"


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from large_rows(Path(folder))
        yield from small_rows(Path(folder))


if __name__ == "__main__":
    print_rows(rows())
