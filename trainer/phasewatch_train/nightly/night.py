"""One night's run. It changes the models only in its last steps, each by one rename."""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import get_args

from phasewatch.errors import Refusal
from phasewatch.models.bundle import Kind
from phasewatch.samples.contents import Contents, read_contents
from phasewatch.store.writing.models import promote_model, propose_model
from phasewatch.store.writing.store import WritableStore
from phasewatch_train.nightly.decision import NightResult, decide
from phasewatch_train.nightly.last_night import Marks, Memory, marks_of, recall, remember
from phasewatch_train.nightly.lock import training_dir, training_lock
from phasewatch_train.progress import Progress

KEPT_REPORTS = 30
"""Besides those of promotions and of the candidates that wait."""
REPORT_FILE = "report.html"


def run_night(
    store: WritableStore, budget_s: float, force: bool, progress: Progress
) -> tuple[list[NightResult], Path | None]:
    """Also gives the report's path, if there was anything to report."""
    started = time.monotonic()
    with training_lock(store):
        lab, memory = read_contents(store), recall(store)
        folder = training_dir(store) / time.strftime("%Y-%m-%dT%H%M%S")
        outcomes = []
        for kind in get_args(Kind):
            marks = marks_of(lab, kind)
            if marks is None or (marks == memory.seen.get(kind) and not force):
                outcomes.append(
                    NightResult(kind, "nothing new", "" if marks else "The store has no data for it.")
                )
                continue
            outcome = _train_and_judge(store, lab, kind, folder, started + budget_s, progress)
            outcomes.append(_unless_rolled_back(store, outcome, memory, marks))
            _write_report(store, folder, outcomes)
            _carry_out(store, outcomes[-1], folder, memory, marks)
        _prune_reports(store)
    return outcomes, folder / REPORT_FILE if folder.exists() else None


def _train_and_judge(
    store: WritableStore, lab: Contents, kind: Kind, folder: Path, deadline: float, progress: Progress
) -> NightResult:
    """A failure with one model does not stop the other."""
    from phasewatch_train.nightly import candidates

    try:
        folder.mkdir(exist_ok=True)
        train = candidates.labeler_contest if kind == "labeler" else candidates.cnn_contest
        contest = train(store, lab, folder, deadline, progress)
    except candidates.TOO_LITTLE_DATA as refusal:
        return NightResult(kind, "too little data", str(refusal))
    except (Refusal, OSError) as error:
        return NightResult(kind, "failed", str(error))
    return NightResult(kind, *decide(contest.trials), contest)


def _unless_rolled_back(
    store: WritableStore, outcome: NightResult, memory: Memory, marks: Marks
) -> NightResult:
    """Otherwise the next night would undo a person's rollback with a near copy of the same model."""
    if outcome.decision != "promoted" or outcome.kind not in memory.promoted:
        return outcome
    model, marks_then = memory.promoted[outcome.kind]
    stands = any(promotion.model == model for promotion in store.models.history(outcome.kind))
    if stands or marks.evidence != marks_then.evidence:
        return outcome
    reason = f"It scores better, but so did {model} on the same evidence, and that was rolled back."
    return replace(outcome, decision="waiting", reason=reason)


def _carry_out(
    store: WritableStore, outcome: NightResult, folder: Path, memory: Memory, marks: Marks
) -> None:
    if contest := outcome.contest:
        report = folder / REPORT_FILE
        if outcome.decision == "promoted":
            promote_model(store, contest.candidate, f"{outcome.reason} See {report}")
            memory.promoted[outcome.kind] = contest.candidate.id, marks
        elif outcome.decision == "waiting":
            propose_model(store, contest.candidate, outcome.reason, contest.changes, report)
        shutil.rmtree(contest.candidate.folder)
    if outcome.decision != "failed":
        memory.seen[outcome.kind] = marks
        remember(store, memory)


def _write_report(store: WritableStore, folder: Path, outcomes: list[NightResult]) -> None:
    from phasewatch.reports.page import render

    page = render(
        Path(__file__).with_name(REPORT_FILE),
        outcomes=outcomes,
        store=store.folder,
        written=time.strftime("%Y-%m-%d %H:%M %Z"),
        training_reports=sorted(path.name for path in folder.glob("*-training.html")),
    )
    store.replace_file(folder / REPORT_FILE, page.encode(errors="replace"))


def _prune_reports(store: WritableStore) -> None:
    cited = [promotion.reason for kind in get_args(Kind) for promotion in store.models.history(kind)]
    cited += [
        candidate.report or "" for kind in get_args(Kind) if (candidate := store.models.candidate(kind))
    ]
    for folder in sorted(training_dir(store).glob("????-??-??T??????"))[:-KEPT_REPORTS]:
        if not any(folder.name in text for text in cited):
            shutil.rmtree(folder, ignore_errors=True)
