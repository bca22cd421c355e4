"""The paper's method as a labeler. It does not say how a code gets its name, so the starter names it."""

import numpy as np

from edge.constituents.labeler import starter_labeler
from edge.constituents.names import BCC_CONSTITUENTS
from edge.constituents.spec import Input, LabelerSpec
from edge.grains.feature_names import COLUMN, FEATURE_VERSION, PAPER_FEATURES
from trainer.evaluation.naming import best_naming
from trainer.labeler.adapting import check_enough
from trainer.labeler.lab_grains import LabGrains
from trainer.labeler.paper import STEPS, train_paper
from trainer.labeler.trained import Trained
from trainer.progress import Progress


def named_paper_model(lab: LabGrains, codes: int, seed: int, effort: float, progress: Progress) -> Trained:
    check_enough(lab)
    table = lab.table
    features = table.features[:, [COLUMN[name] for name in PAPER_FEATURES]]
    model = train_paper(features, codes, seed, round(effort * STEPS), progress)
    guessed = starter_labeler().probabilities(table.features, np.arange(len(table)))
    labels = np.where(table.is_known[:, None], table.known, guessed).argmax(1)
    names = best_naming(model.code_of(features), labels, table.area, codes)
    numbers = np.stack([model.offset, model.scale, features.min(0), features.max(0)], 1).tolist()
    inputs = tuple(Input(name, *own) for name, own in zip(PAPER_FEATURES, numbers, strict=True))
    spec = LabelerSpec(FEATURE_VERSION, inputs, tuple(BCC_CONSTITUENTS[name] for name in names))
    return Trained(model.classifier, spec, model.history)
