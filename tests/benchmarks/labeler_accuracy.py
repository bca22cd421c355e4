"""The labeler on the two independent simulated labs. Needs PHASEWATCH_REAL_DATA.

python -m tests.benchmarks.labeler_accuracy
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.grains.measurement import measure
from phasewatch.settings import Settings
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.data.lab_grains import store_table
from phasewatch_train.data.steels import fully_known_steel
from phasewatch_train.evaluation.scores import Score, score_labelers
from phasewatch_train.labeler.adapting import adapt, write_adapted
from tests.support.public_labs import public_lab
from tests.support.stores import add_scan

SEEDS = (0, 1, 2)


def adapted(maps, seed):
    """Through a store and a bundle, as `phasewatch-train labeler` goes, with no truth."""
    with tempfile.TemporaryDirectory() as folder:
        store = WritableStore(Path(folder, "store"))
        for name, steel in maps.items():
            add_scan(store, steel.scan, f"{name}/map.ctf")
        grains = store_table(store, seed)
        return Labeler(write_adapted(Path(folder, "bundle"), adapt(grains, seed), grains, seed))


def scored(maps, labeler):
    steels = [
        fully_known_steel(name, measure(each.scan, Settings()), each.truth) for name, each in maps.items()
    ]
    return score_labelers(steels, [labeler])[0]


def described(*scores):
    score = Score([steel for each in scores for steel in each.steels])
    return (
        f"error {score.fraction_error:.2f}, worst {score.worst_error:.1f}, {score.area_accuracy:.1f} % right"
    )


def rows():
    for lab in ("lab1", "lab2"):
        maps = public_lab(Path(os.environ["PHASEWATCH_REAL_DATA"]), lab)
        yield f"{lab}, starter", described(scored(maps, starter_labeler())), "4.3"
        blind = {name: replace(each, scan=replace(each.scan, quality=None)) for name, each in maps.items()}
        yield f"{lab}, starter, no quality channel", described(scored(blind, starter_labeler())), ""
        for seed in SEEDS:
            yield f"{lab}, adapted, seed {seed}", described(scored(maps, adapted(maps, seed))), "1.5, 5, 96 %"
        thirds = [dict(list(maps.items())[first::3]) for first in range(3)]
        left_out = [
            scored(third, adapted({n: maps[n] for n in maps.keys() - third.keys()}, 0)) for third in thirds
        ]
        yield f"{lab}, each third left out of the adapting", described(*left_out), ""
        martensite = {f"{lab}-a": maps.pop(f"{lab}-a")}
        yield f"{lab}, other steels, starter", described(scored(maps, starter_labeler())), ""
        after = described(scored(maps, adapted(martensite, 0)))
        yield f"{lab}, other steels, adapted to martensite alone", after, "at most 1 worse"


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
