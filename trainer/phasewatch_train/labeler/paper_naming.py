"""The paper's method as a labeler. It does not say how a code gets its name, so the starter names it."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labeler import starter_labeler
from phasewatch.constituents.names import BCC_CONSTITUENTS
from phasewatch.constituents.spec import Input, LabelerSpec
from phasewatch.grains.feature_names import COLUMN, PAPER_FEATURES
from phasewatch.grains.features import Features
from phasewatch_train.data.lab_grains import LabGrains
from phasewatch_train.labeler.adapting import check_enough
from phasewatch_train.labeler.paper import STEPS, train_paper
from phasewatch_train.labeler.trained import Trained
from phasewatch_train.progress import Progress


def named_paper_model(lab: LabGrains, codes: int, seed: int, effort: float, progress: Progress) -> Trained:
    check_enough(lab)
    table = lab.table
    features = table.features[:, [COLUMN[name] for name in PAPER_FEATURES]]
    model = train_paper(features, codes, seed, round(effort * STEPS), progress)
    guessed = starter_labeler().probabilities(Features.of_table(table.features), np.arange(len(table)))
    labels = np.where(table.is_known[:, None], table.known, guessed).argmax(1)
    names = best_naming(model.code_of(features), labels, table.area, codes)
    numbers = np.stack([model.offset, model.scale, features.min(0), features.max(0)], 1).tolist()
    inputs = tuple(Input(name, *own) for name, own in zip(PAPER_FEATURES, numbers, strict=True))
    spec = LabelerSpec(inputs, tuple(BCC_CONSTITUENTS[name] for name in names))
    return Trained(model.classifier, spec, model.history)


def best_naming(
    codes: NDArray[np.integer], labels: NDArray[np.integer], area: NDArray[np.number], count: int = 0
) -> NDArray[np.intp]:
    """Give each of at least count codes the label that covers most of its area. Codes may share a name."""
    overlap = np.zeros((max(count, codes.max() + 1), labels.max() + 1))
    np.add.at(overlap, (codes, labels), area)
    return overlap.argmax(axis=1)
