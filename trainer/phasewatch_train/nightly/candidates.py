"""Training a candidate of each kind in the time that is left, and trying it."""

import time
from pathlib import Path

from phasewatch.errors import Refusal
from phasewatch.samples.contents import Contents
from phasewatch.store.store import Store
from phasewatch_train.data.lab_grains import TooFewGrains, store_table
from phasewatch_train.evaluation.training_report import write_training_report
from phasewatch_train.labeler.adapting import adapt, write_adapted
from phasewatch_train.ms_sigma.candidate import compare_cnns, measured_specimens
from phasewatch_train.ms_sigma.dataset import TooFewSpecimens
from phasewatch_train.ms_sigma.training import Options, train
from phasewatch_train.nightly.decision import Trial, TriedCandidate
from phasewatch_train.nightly.labeler_trials import try_labeler
from phasewatch_train.progress import Progress

TOO_LITTLE_DATA = (TooFewGrains, TooFewSpecimens)
SEED = 0
FULL_EFFORT_S, LEAST_EFFORT = 300, 0.02
CNN_SHARE_OF_TIME_LEFT = 0.8
CNN_GAIN_K = 0.5
"""Less than this is the luck of one training."""


def tried_labeler(
    store: Store, contents: Contents, folder: Path, deadline: float, progress: Progress
) -> TriedCandidate:
    """Train a candidate labeler and try it.

    A short budget means fewer steps. A labeler stopped halfway is of no use, so running late fails.
    """
    effort = min(1.0, max(LEAST_EFFORT, _seconds_left(deadline) / FULL_EFFORT_S))

    def in_time(stage: str, done: int, total: int) -> None:
        _seconds_left(deadline)
        progress(stage, done, total)

    grains = store_table(store, SEED, in_time)
    trained = adapt(grains, SEED, effort=effort, progress=in_time)
    candidate = write_adapted(folder / "labeler", trained, grains, SEED)
    if trained.history:
        report = folder / "labeler-training.html"
        write_training_report(
            report, trained.history, trained.classifier, trained.spec.classes, {"Model": candidate.id}
        )
    return try_labeler(store, contents, store.models.labeler(), candidate, in_time)


def tried_cnn(
    store: Store, contents: Contents, folder: Path, deadline: float, progress: Progress
) -> TriedCandidate:
    budget_s = CNN_SHARE_OF_TIME_LEFT * _seconds_left(deadline)
    measured = measured_specimens(store.folder)
    candidate = train(measured, folder / "ms-sigma", Options(sweep=False, budget_s=budget_s, seed=SEED))
    current = store.models.current("ms_sigma")
    compared = compare_cnns(measured, candidate, current)
    clearly = compared.current_mae_k is None or compared.candidate_mae_k < compared.current_mae_k - CNN_GAIN_K
    trial = Trial(
        "Measured Ms^σ",
        "worse" if not compared.better else "better" if clearly else "no worse",
        compared.reason,
    )
    return TriedCandidate(candidate, current, [trial], specimens=compared.rows)


def _seconds_left(deadline: float) -> float:
    if (left_s := deadline - time.monotonic()) <= 0:
        raise Refusal("The time ran out. Give a larger --budget-min.")
    return left_s
