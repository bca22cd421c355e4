"""The labeler on real maps and on simulated labs. Needs PHASEWATCH_REAL_DATA.

python -m tests.benchmarks.labeler_accuracy
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.data.lab_grains import store_table
from phasewatch_train.data.simulated import lab_maps
from phasewatch_train.labeler.adapting import adapt, write_adapted
from tests.benchmarks.measuring import print_rows
from tests.support.accuracy import REAL_MAPS, accuracy, real_map_shares
from tests.support.public_labs import ORDINARY_LABS, TROUBLED_LABS, public_lab
from tests.support.stores import add_scan

FRESH_LABS = range(100, 112)


def adapted(maps, seed):
    """Through a store and a bundle, as `phasewatch-train labeler` goes, with no truth."""
    with tempfile.TemporaryDirectory() as folder:
        store = WritableStore(Path(folder, "store"))
        for name, steel in maps.items():
            add_scan(store, steel.scan, f"{name}/map.ctf")
        grains = store_table(store, seed)
        return Labeler(write_adapted(Path(folder, "bundle"), adapt(grains, seed), grains, seed))


def starter_rows(real_data):
    starter = starter_labeler()
    for file, known, least in REAL_MAPS:
        shares = ", ".join(f"{share:.1f}" for share in real_map_shares(real_data / file, known, starter))
        yield f"{Path(file).name}: whole, thinned, repeated, points lost", f"{shares} % {known}", f"{least} %"
    steels = {lab: list(public_lab(real_data, lab).values()) for lab in (*ORDINARY_LABS, *TROUBLED_LABS)}
    for lab, own in steels.items():
        yield lab, str(accuracy(own, starter)), "error 2.5" if lab == "dirty" else ""
    ordinary, troubled = (
        [each for lab in labs for each in steels[lab]] for labs in (ORDINARY_LABS, TROUBLED_LABS)
    )
    yield "ordinary labs", str(accuracy(ordinary, starter)), "error 2.0, 92 % in range, ±3.5"
    yield "troubled labs", str(accuracy(troubled, starter)), "merged 1.8, 92 % in range"
    blind = [replace(each, scan=replace(each.scan, quality=None)) for each in ordinary]
    yield "ordinary labs, no quality channel", str(accuracy(blind, starter)), ""
    fresh = {lab: accuracy(lab_maps(lab, (240, 320)).values(), starter) for lab in FRESH_LABS}
    for lab, result in sorted(fresh.items(), key=lambda each: each[1].error):
        yield f"lab {lab} of our own simulator", str(result), ""


def rows():
    real_data = Path(os.environ["PHASEWATCH_REAL_DATA"])
    yield from starter_rows(real_data)
    for lab in ORDINARY_LABS:
        maps = public_lab(real_data, lab)
        yield f"{lab}, adapted", str(accuracy(maps.values(), adapted(maps, seed=0))), "error 1.0"


if __name__ == "__main__":
    print_rows(rows())
