"""The labeler that ships with phasewatch, trained on simulated steels alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from phasewatch.constituents.names import BCC_CONSTITUENTS
from phasewatch.models.bundle import Bundle
from phasewatch_train.data.examples import CLASSES, GrainTable, simulated_table
from phasewatch_train.data.simulated import calibration_steels
from phasewatch_train.labeler.anchored import Pool, train_classifier, train_infogan
from phasewatch_train.labeler.error_fit import fit_error_model
from phasewatch_train.labeler.networks import mlp
from phasewatch_train.labeler.packaging import INPUT_FEATURES, calibrate, fit_spec, write_labeler
from phasewatch_train.labeler.trained import Trained, score_on_simulation
from phasewatch_train.progress import Progress, quietly

HIDDEN = (96, 48, 32)
GENERATED_SHARE = 0.1
_MLP_STEPS_PER_MAP = 2
_GAN_STEPS = 3000
_MAPS_PER_HELD_OUT, _MAPS_PER_CALIBRATION = 40, 16
_IMPORTANCE = {("ferrite",): 7.0, ("ferrite", "pearlite"): 2.0, ("martensite",): 2.5}
"""Of maps with just these bcc constituents. To invent a constituent is worse than to misjudge a share."""
_PRESENT_SHARE = 0.005
# A real grain strays further from simulated ones than a real map's averages do.
_GRAIN_JITTER, _MAP_JITTER = 0.32, 0.15


def train_starter(folder: Path, maps: int, seed: int, progress: Progress = quietly) -> tuple[Bundle, Trained]:
    """Train a starter and calibrate its range. The same seed gives the same bundle on the same machine."""
    held_out = range(maps, maps + max(maps // _MAPS_PER_HELD_OUT, 10))
    calibration = range(held_out.stop, held_out.stop + max(maps // _MAPS_PER_CALIBRATION, 20))
    table = simulated_table(seed, range(maps), progress=progress)
    trained = train_network(table, INPUT_FEATURES, _MLP_STEPS_PER_MAP * maps, seed, progress)
    calibrate(trained, simulated_table(seed, held_out))
    error_model = fit_error_model(trained, calibration_steels(seed, calibration))
    trained = replace(trained, spec=msgspec.structs.replace(trained.spec, error_model=error_model))
    provenance = {"method": "anchored", "trained_on": "simulated maps", "maps": maps, "seed": seed}
    return write_labeler(folder, "starter", trained, table, provenance, score_on_simulation(trained)), trained


def train_network(
    table: GrainTable, features: Sequence[str], steps: int, seed: int, progress: Progress = quietly
) -> Trained:
    """Train the InfoGAN on these features of simulated grains, and then the MLP."""
    torch.manual_seed(seed)
    spec = fit_spec(table, features)
    anchors = Pool(spec.network_inputs(table.features), table.known, table.area * _importance(table))
    gan = train_infogan(anchors, [(anchors, 1)], features, min(steps // 4, _GAN_STEPS), progress)
    classifier = mlp(len(features), *HIDDEN, CLASSES)
    mixture = [(anchors, 1 - GENERATED_SHARE), (gan.samples(len(table) // 4), GENERATED_SHARE)]
    train_classifier(classifier, mixture, steps, 3e-3, [_jitter(name) for name in features], progress)
    return Trained(classifier, spec, gan.history)


def _importance(table: GrainTable) -> NDArray[np.float64]:
    """Weigh each row by the constituents of its map."""
    shares = table.sums_by_field(table.known)
    is_present, by_field = shares > _PRESENT_SHARE * shares.sum(1, keepdims=True), np.ones(len(shares))
    for names, weight in _IMPORTANCE.items():
        by_field[(is_present == np.isin(BCC_CONSTITUENTS, names)).all(1)] = weight
    return by_field[np.unique(table.field, return_inverse=True)[1]]


def _jitter(feature: str) -> float:
    return _MAP_JITTER if feature.startswith("map_") else _GRAIN_JITTER
