"""Users' actions in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.journal import Journal
from phasewatch.store.actions import Accept, Correct, Exclude, Relabel, UserAction
from phasewatch.store.filing_actions import Assign, Enter


@dataclass(frozen=True)
class Entry:
    number: int
    time: float
    user: str
    action: UserAction
    undone: bool
    sample: str | None
    """The sample that it now bears on."""
    text: str


def history_of(journal: Journal, scans: Mapping[str, Field | Image]) -> list[Entry]:
    """scans holds each field and picture under the id of each of its versions."""
    entries = []
    for record in journal.records:
        action = record.action
        if isinstance(action, Enter | Relabel):
            sample, subject = action.sample, action.sample
        elif isinstance(action, Assign | Exclude | Accept | Correct):
            scan = scans.get(action.measurement)
            sample, subject = (scan.sample, scan.file) if scan else ("", action.measurement)
        else:
            continue
        undone, text = record.number in journal.undone, _words(action, subject)
        entries.append(Entry(record.number, record.time, record.user, action, undone, sample or None, text))
    return entries


def _words(action: UserAction, subject: str) -> str:
    match action:
        case Assign():
            return f"Assigned {subject} to {action.sample}"
        case Exclude():
            return f"Excluded {subject}: {action.reason}"
        case Accept():
            return f"Accepted the partial scan {subject}"
        case Correct():
            name = action.constituent.key
            return f"Named the grain at row {action.row}, column {action.column} of {subject} {name}"
        case Enter():
            return f"Entered {', '.join(action.pairs)} for {subject}"
        case Relabel():
            return f"Relabelled {subject} with {action.method.model}"
