"""Trying a candidate labeler against the current one, a field at a time so that memory stays flat."""

import numpy as np

from phasewatch.constituents.labeler import Labeler, starter_labeler
from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.constituents.tally import Tally
from phasewatch.models.bundle import Bundle
from phasewatch.samples.contents import Contents
from phasewatch.samples.sample import Sample
from phasewatch.store.store import Store
from phasewatch_train.data import evidence
from phasewatch_train.data.holdout import corrections_are_held_out
from phasewatch_train.data.simulated import varied_steels
from phasewatch_train.evaluation.scores import Confusion, score_labelers
from phasewatch_train.nightly import gate
from phasewatch_train.nightly.decision import Trial, TriedCandidate
from phasewatch_train.progress import Progress

CORRECTED_FIELDS = 300
MEASURED_SAMPLES = 30
RECENT_SAMPLES = 12
_STAGE = "Judging"


def try_labeler(
    store: Store, contents: Contents, current_bundle: Bundle, candidate_bundle: Bundle, progress: Progress
) -> TriedCandidate:
    current, candidate = Labeler(current_bundle), Labeler(candidate_bundle)
    on_corrections, asked_for = _try_on_corrections(store, contents, current, candidate)
    progress(_STAGE, 1, 4)
    measured = evidence.measured_steels(store, evidence.held_out_samples(contents)[:MEASURED_SAMPLES])
    on_measurements = gate.on_measurements(*score_labelers(measured, [current, candidate]))
    progress(_STAGE, 2, 4)

    moved = np.zeros((len(CONSTITUENTS),) * 2)
    changes = {}
    scanned = [sample for sample in contents.samples.values() if sample.fields]
    for sample in sorted(scanned, key=lambda sample: sample.last_arrival, reverse=True)[:RECENT_SAMPLES]:
        sample_moved, change = _preview(store, sample, current, candidate)
        moved += sample_moved
        if change:
            changes[sample.name] = change
    progress(_STAGE, 3, 4)

    trials = [
        on_corrections,
        on_measurements,
        gate.on_simulation(*score_labelers(varied_steels(), [starter_labeler(), current, candidate])),
        gate.on_recent_maps(moved, asked_for, on_measurements),
    ]
    progress(_STAGE, 4, 4)
    return TriedCandidate(candidate_bundle, current_bundle, trials, changes)


def _try_on_corrections(
    store: Store, contents: Contents, current: Labeler, candidate: Labeler
) -> tuple[Trial, set[tuple[int, int]]]:
    """Also gives the changes of name that corrections ask of the current model, held out or not."""
    corrected_fields = [field for field in evidence.usable_fields(contents) if field.corrections]
    asked_for: set[tuple[int, int]] = set()
    held_out: list[tuple[float, ...]] = []
    for field, regions in evidence.readable(store, corrected_fields[:CORRECTED_FIELDS]):
        grains, names = list(regions.corrected), [int(name) for name in regions.corrected.values()]
        was = regions.labelled_by(current)[grains].tolist()
        asked_for.update(zip(was, names, strict=True))
        if corrections_are_held_out(field):
            now, share = regions.labelled_by(candidate)[grains], regions.points[grains] / regions.points.sum()
            held_out += zip(names, was, now, share, strict=True)
    return gate.on_corrections(*np.reshape(held_out, (-1, 4)).T), asked_for


def _preview(
    store: Store, sample: Sample, current: Labeler, candidate: Labeler
) -> tuple[Confusion, dict[str, float]]:
    """The area that the candidate renames, and the change in the sample's figures if it were relabelled."""
    moved = np.zeros((len(CONSTITUENTS),) * 2)
    changes, areas_um2 = [], []
    fields = sample.counted or [field for field in sample.fields if field.excluded is None]
    for field, regions in evidence.readable(store, evidence.spread_over(fields)):
        label, share = regions.labelled_by(candidate), regions.points / regions.points.sum()
        np.add.at(moved, (regions.labelled_by(current), label), share)
        label[list(regions.corrected)] = list(regions.corrected.values())
        if field.counted and field.percent:
            percent = Tally(tuple(np.bincount(label, regions.points, len(CONSTITUENTS)).tolist())).percent
            changes.append([percent[name] - field.percent[name] for name in CONSTITUENTS])
            areas_um2.append(field.record.area_um2)
    if not changes:
        return moved, {}
    return moved, dict(zip(CONSTITUENTS, np.average(changes, 0, areas_um2).round(2).tolist(), strict=True))
