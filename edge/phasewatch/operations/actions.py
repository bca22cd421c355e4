"""What a user can do to a store. Each action is recorded, returns its number, and can be undone."""

from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.field import Field
from phasewatch.samples.history import Entry
from phasewatch.samples.image import Image
from phasewatch.store.actions import Accept, Exclude, Undo
from phasewatch.store.filing_actions import Keep
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import typed_text


def exclude(store: WritableStore, scan: Field | Image, reason: str) -> int:
    return record_action(store, Exclude(scan.id, typed_text(reason, "the reason for the exclusion")))


def include(store: WritableStore, scan: Field | Image) -> int:
    """Undo a scan's exclusions."""
    sample_models = SampleModels(store)
    actions = sample_models.reader.read().by_id[scan.id].versions.actions
    exclusions = [each.number for each in actions if isinstance(each.action, Exclude)]
    if not exclusions:
        raise Refusal(f"{scan.file} is not excluded.")
    return [sample_models.regroup_and_label(Undo(number)) for number in exclusions][-1]


def accept(store: WritableStore, field: Field) -> int:
    """Let a partial scan count."""
    if not field.record.partial:
        raise Refusal(f"{field.file} is a complete scan, so there is nothing to accept.")
    if field.accepted:
        raise Refusal(f"{field.file} is already accepted.")
    return record_action(store, Accept(field.id))


def undo(store: WritableStore, number: int | None = None) -> Entry:
    """Undo the action of that number, or else the latest that stands, and return it."""
    sample_models = SampleModels(store)
    with store.lock():
        history = sample_models.reader.read().history
        standing = [each for each in history if not (each.undone or isinstance(each.action, Keep))]
        wanted = standing if number is None else [each for each in history if each.number == number]
        if not wanted:
            raise Refusal("There is nothing to undo." if number is None else f"There is no action {number}.")
        if wanted[-1].undone:
            raise Refusal(f"Action {number} is already undone.")
        sample_models.regroup(Undo(wanted[-1].number))
    sample_models.label_waiting()
    return wanted[-1]
