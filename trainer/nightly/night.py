"""One night's run. It changes the models only in its last steps, each by one rename."""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import get_args

from edge.models.bundle import Kind
from edge.refusal import Refusal
from edge.samples.lab import Lab, read_lab
from edge.store.store import Store
from trainer.nightly.lock import training_dir, training_lock
from trainer.nightly.memory import Marks, Memory, marks_of, recall, remember
from trainer.nightly.outcome import Outcome, decide
from trainer.progress import Progress

KEPT_REPORTS = 30
"""Besides those of promotions and of the candidates that wait."""
REPORT_FILE = "report.html"


def run_night(
    store: Store, budget_s: float, force: bool, progress: Progress
) -> tuple[list[Outcome], Path | None]:
    """Also gives the report's path, if there was anything to report."""
    started = time.monotonic()
    with training_lock(store):
        lab, memory = read_lab(store), recall(store)
        folder = training_dir(store) / time.strftime("%Y-%m-%dT%H%M%S")
        outcomes = []
        for kind in get_args(Kind):
            marks = marks_of(lab, kind)
            if marks is None or (marks == memory.seen.get(kind) and not force):
                outcomes.append(
                    Outcome(kind, "nothing new", "" if marks else "The store has no data for it.")
                )
                continue
            outcome = _train_and_judge(store, lab, kind, folder, started + budget_s, progress)
            outcomes.append(_unless_rolled_back(store, outcome, memory, marks))
            _write_report(store, folder, outcomes)
            _carry_out(store, outcomes[-1], folder, memory, marks)
        _prune_reports(store)
    return outcomes, folder / REPORT_FILE if folder.exists() else None


def _train_and_judge(
    store: Store, lab: Lab, kind: Kind, folder: Path, deadline: float, progress: Progress
) -> Outcome:
    """A failure with one model does not stop the other."""
    from trainer.nightly import candidates  # a night with nothing new does not load torch

    try:
        folder.mkdir(exist_ok=True)
        train = candidates.labeler_contest if kind == "labeler" else candidates.cnn_contest
        contest = train(store, lab, folder, deadline, progress)
    except candidates.TOO_LITTLE_DATA as refusal:
        return Outcome(kind, "too little data", str(refusal))
    except (Refusal, OSError) as error:
        return Outcome(kind, "failed", str(error))
    return Outcome(kind, *decide(contest.trials), contest)


def _unless_rolled_back(store: Store, outcome: Outcome, memory: Memory, marks: Marks) -> Outcome:
    """Otherwise the next night would undo a person's rollback with a near copy of the same model."""
    if outcome.decision != "promoted" or outcome.kind not in memory.promoted:
        return outcome
    model, marks_then = memory.promoted[outcome.kind]
    stands = any(promotion.model == model for promotion in store.models.history(outcome.kind))
    if stands or marks.evidence != marks_then.evidence:
        return outcome
    reason = f"It scores better, but so did {model} on the same evidence, and that was rolled back."
    return replace(outcome, decision="waiting", reason=reason)


def _carry_out(store: Store, outcome: Outcome, folder: Path, memory: Memory, marks: Marks) -> None:
    if contest := outcome.contest:
        report = folder / REPORT_FILE
        if outcome.decision == "promoted":
            store.models.promote(contest.candidate, f"{outcome.reason} See {report}")
            memory.promoted[outcome.kind] = contest.candidate.id, marks
        elif outcome.decision == "waiting":
            store.models.propose(contest.candidate, outcome.reason, contest.changes, report)
        shutil.rmtree(contest.candidate.folder)
    if outcome.decision != "failed":
        memory.seen[outcome.kind] = marks
        remember(store, memory)


def _write_report(store: Store, folder: Path, outcomes: list[Outcome]) -> None:
    from edge.reports.page import render

    page = render(
        Path(__file__).with_name(REPORT_FILE),
        outcomes=outcomes,
        store=store.folder,
        written=time.strftime("%Y-%m-%d %H:%M %Z"),
        training_reports=sorted(path.name for path in folder.glob("*-training.html")),
    )
    store.replace_file(folder / REPORT_FILE, page.encode(errors="replace"))


def _prune_reports(store: Store) -> None:
    cited = [promotion.reason for kind in get_args(Kind) for promotion in store.models.history(kind)]
    cited += [
        candidate.report or "" for kind in get_args(Kind) if (candidate := store.models.candidate(kind))
    ]
    for folder in sorted(training_dir(store).glob("????-??-??T??????"))[:-KEPT_REPORTS]:
        if not any(folder.name in text for text in cited):
            shutil.rmtree(folder, ignore_errors=True)
