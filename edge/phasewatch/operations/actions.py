"""What a user can do to a store. Each action is recorded, returns its number, and can be undone."""

from collections.abc import Iterable

from phasewatch.constituents.names import Constituent
from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.field import Field
from phasewatch.samples.history import Entry
from phasewatch.samples.image import Image
from phasewatch.sheet.row import SampleRow
from phasewatch.store.actions import Accept, Action, Assign, Correct, Enter, Exclude, Undo
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import plain_text

LONGEST_TEXT = 1000


def assign(store: WritableStore, scan: Field | Image, sample: str) -> int:
    """Move a scan to a sample, whose model then labels it."""
    sample_models = SampleModels(store)
    sample = _text(sample, "the sample's name")
    return _regroup(
        sample_models, Assign(scan.id, sample_models.reader.journal().namer.sheet_name(sample) or sample)
    )


def exclude(store: WritableStore, scan: Field | Image, reason: str) -> int:
    return record_action(store, Exclude(scan.id, _text(reason, "the reason for the exclusion")))


def include(store: WritableStore, scan: Field | Image) -> int:
    """Undo a scan's exclusions."""
    sample_models = SampleModels(store)
    actions = sample_models.reader.read().by_id[scan.id].versions.actions
    exclusions = [each.number for each in actions if isinstance(each.action, Exclude)]
    if not exclusions:
        raise Refusal(f"{scan.file} is not excluded.")
    return [_regroup(sample_models, Undo(number)) for number in exclusions][-1]


def accept(store: WritableStore, field: Field) -> int:
    """Let a partial scan count."""
    if not field.record.partial:
        raise Refusal(f"{field.file} is a complete scan, so there is nothing to accept.")
    if field.accepted:
        raise Refusal(f"{field.file} is already accepted.")
    return record_action(store, Accept(field.id))


def enter(store: WritableStore, sample: str, pairs: Iterable[str]) -> int:
    """Type values such as "C=0.2" over a sample's row of the sheet. They outlast changes to the sheet."""
    from phasewatch.sheet.read import row_from_pairs

    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    if sample not in contents.rows:
        contents.sample(sample)
    pairs = tuple(_text(pair, "a value, such as C=0.2") for pair in list(pairs) or [""])
    row = row_from_pairs(pairs, contents.rows.get(sample) or SampleRow(sample=sample))
    if row.specimen.fault:
        raise Refusal(f"{row.specimen.fault} Put that right first.")
    return _regroup(sample_models, Enter(sample, pairs))


def correct(store: WritableStore, field: Field, row: int, column: int, constituent: Constituent) -> int:
    """Name the grain that holds a point."""
    from phasewatch.grains.grains import NO_GRAIN
    from phasewatch.store.maps import load_grain_map

    grain_map = load_grain_map(store, field.id)
    rows, columns = grain_map.shape
    if not (0 <= row < rows and 0 <= column < columns):
        raise Refusal(f"{field.file} has rows 0 to {rows - 1} and columns 0 to {columns - 1}.")
    if grain_map[row, column] == NO_GRAIN:
        raise Refusal(f"Nothing was measured at row {row}, column {column} of {field.file}.")
    return record_action(store, Correct(field.id, int(row), int(column), Constituent(constituent)))


def undo(store: WritableStore, number: int | None = None) -> Entry:
    """Undo the action of that number, or else the latest that stands, and return it."""
    sample_models = SampleModels(store)
    with store.lock():
        history = sample_models.reader.read().history
        wanted = [each for each in history if each.number == number or (number is None and not each.undone)]
        if not wanted:
            raise Refusal("There is nothing to undo." if number is None else f"There is no action {number}.")
        if wanted[-1].undone:
            raise Refusal(f"Action {number} is already undone.")
        sample_models.regroup(Undo(wanted[-1].number))
    sample_models.label_waiting()
    return wanted[-1]


def _regroup(sample_models: SampleModels, action: Action) -> int:
    number = sample_models.regroup(action)
    sample_models.label_waiting()
    return number


def _text(text: str, what: str) -> str:
    if not text.strip():
        raise Refusal(f"Give {what}.")
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"Keep {what} to {LONGEST_TEXT} characters.")
    return plain_text(text.strip())
