"""What a user can do to a store. Each action is recorded, returns its number, and can be undone."""

from collections.abc import Iterable

from edge.constituents.names import Constituent
from edge.refusal import Refusal
from edge.samples.field import Field
from edge.samples.history import Entry
from edge.samples.image import Image
from edge.samples.sheet_row import SampleRow
from edge.samples.upkeep import Upkeep
from edge.store.actions import Accept, Action, Assign, Correct, Enter, Exclude, Undo, record_action
from edge.store.store import Store
from edge.store.text import plain_text

LONGEST_TEXT = 1000


def assign(store: Store, scan: Field | Image, sample: str) -> int:
    """Move a scan to a sample, whose model then labels it."""
    upkeep = Upkeep(store)
    sample = _text(sample, "the sample's name")
    return _regroup(upkeep, Assign(scan.id, upkeep.reader.journal().namer.sheet_name(sample) or sample))


def exclude(store: Store, scan: Field | Image, reason: str) -> int:
    return record_action(store, Exclude(scan.id, _text(reason, "the reason for the exclusion")))


def include(store: Store, scan: Field | Image) -> int:
    """Undo a scan's exclusions."""
    upkeep = Upkeep(store)
    actions = upkeep.reader.read().by_id[scan.id].versions.actions
    exclusions = [each.number for each in actions if isinstance(each.action, Exclude)]
    if not exclusions:
        raise Refusal(f"{scan.file} is not excluded.")
    return [_regroup(upkeep, Undo(number)) for number in exclusions][-1]


def accept(store: Store, field: Field) -> int:
    """Let a partial scan count."""
    if not field.record.partial:
        raise Refusal(f"{field.file} is a complete scan, so there is nothing to accept.")
    if field.accepted:
        raise Refusal(f"{field.file} is already accepted.")
    return record_action(store, Accept(field.id))


def enter(store: Store, sample: str, pairs: Iterable[str]) -> int:
    """Type values such as "C=0.2" over a sample's row of the sheet. They outlast changes to the sheet."""
    from edge.samples.sheet import row_from_pairs

    upkeep = Upkeep(store)
    lab = upkeep.reader.read()
    if sample not in lab.rows:
        lab.sample(sample)
    pairs = tuple(_text(pair, "a value, such as C=0.2") for pair in list(pairs) or [""])
    row = row_from_pairs(pairs, lab.rows.get(sample) or SampleRow(sample=sample))
    if row.specimen.fault:
        raise Refusal(f"{row.specimen.fault} Put that right first.")
    return _regroup(upkeep, Enter(sample, pairs))


def correct(store: Store, field: Field, row: int, column: int, constituent: Constituent) -> int:
    """Name the grain that holds a point."""
    from edge.grains.grains import NO_GRAIN
    from edge.store.maps import load_grain_map

    grain_map = load_grain_map(store, field.id)
    rows, columns = grain_map.shape
    if not (0 <= row < rows and 0 <= column < columns):
        raise Refusal(f"{field.file} has rows 0 to {rows - 1} and columns 0 to {columns - 1}.")
    if grain_map[row, column] == NO_GRAIN:
        raise Refusal(f"Nothing was measured at row {row}, column {column} of {field.file}.")
    return record_action(store, Correct(field.id, int(row), int(column), Constituent(constituent)))


def undo(store: Store, number: int | None = None) -> Entry:
    """Undo the action of that number, or else the latest that stands, and return it."""
    upkeep = Upkeep(store)
    with store.lock():
        history = upkeep.reader.read().history
        wanted = [each for each in history if each.number == number or (number is None and not each.undone)]
        if not wanted:
            raise Refusal("There is nothing to undo." if number is None else f"There is no action {number}.")
        if wanted[-1].undone:
            raise Refusal(f"Action {number} is already undone.")
        upkeep.regroup(Undo(wanted[-1].number))
    upkeep.settle()
    return wanted[-1]


def _regroup(upkeep: Upkeep, action: Action) -> int:
    number = upkeep.regroup(action)
    upkeep.settle()
    return number


def _text(text: str, what: str) -> str:
    if not text.strip():
        raise Refusal(f"Give {what}.")
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"Keep {what} to {LONGEST_TEXT} characters.")
    return plain_text(text.strip())
