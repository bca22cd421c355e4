"""The labeler that ships with phasewatch, trained on simulated steels alone."""

from pathlib import Path

import torch

from phasewatch.models.bundle import Bundle
from phasewatch_train.data.examples import CLASSES, simulated_table
from phasewatch_train.labeler.anchored import Pool, train_classifier, train_infogan
from phasewatch_train.labeler.networks import mlp
from phasewatch_train.labeler.packaging import INPUT_FEATURES, calibrate, fit_spec, write_labeler
from phasewatch_train.labeler.trained import Trained, score_on_simulation
from phasewatch_train.progress import Progress, quietly

HIDDEN = (96, 48, 32)
GENERATED_SHARE = 0.1
_MLP_STEPS_PER_MAP = 4
# A real grain strays further from simulated ones than a real map's averages do.
_GRAIN_JITTER, _MAP_JITTER = 0.32, 0.15


def train_starter(folder: Path, maps: int, seed: int, progress: Progress = quietly) -> tuple[Bundle, Trained]:
    """The same seed gives the same bundle on the same machine."""
    torch.manual_seed(seed)
    held_out = max(maps // 20, 10)
    table = simulated_table(seed, range(maps), progress=progress)
    spec = fit_spec(table)
    anchors = Pool(spec.network_inputs(table.features), table.known, table.area)
    gan = train_infogan(anchors, [(anchors, 1)], INPUT_FEATURES, min(maps, 4000), progress)
    classifier = mlp(len(INPUT_FEATURES), *HIDDEN, CLASSES)
    mixture = [(anchors, 1 - GENERATED_SHARE), (gan.samples(len(table) // 4), GENERATED_SHARE)]
    jitter = [_MAP_JITTER if name.startswith("map_") else _GRAIN_JITTER for name in INPUT_FEATURES]
    train_classifier(classifier, mixture, _MLP_STEPS_PER_MAP * maps, 3e-3, jitter, progress)
    trained = Trained(classifier, spec, gan.history)
    calibrate(trained, simulated_table(seed, range(maps, maps + held_out)))
    provenance = {"method": "anchored", "trained_on": "simulated maps", "maps": maps, "seed": seed}
    return write_labeler(folder, "starter", trained, table, provenance, score_on_simulation(trained)), trained
