"""Moving a sample to the models and settings that new samples get."""

from dataclasses import dataclass

from edge.refusal import Refusal
from edge.samples.field import Field
from edge.samples.image import Image
from edge.samples.naming import UNASSIGNED
from edge.samples.sample import Sample
from edge.samples.upkeep import Upkeep
from edge.store.actions import Method, Relabel, record_action
from edge.store.store import Store


@dataclass(frozen=True)
class Relabelled:
    before: Sample
    after: Sample
    number: int | None
    """Of the action; None if the sample had those models already."""


def relabel(store: Store, name: str) -> Relabelled:
    """Corrections stay, and so do the old labels, so undoing it brings back the very same figures."""
    upkeep = Upkeep(store)
    lab = upkeep.reader.read()
    before = lab.sample(name)
    if name == UNASSIGNED:
        raise Refusal("Scans in no sample have no totals to relabel. Assign them to a sample first.")
    method = Method(store.models.keep(store.models.labeler()).id, lab.journal.configuration.settings)
    cnn_id = store.models.promoted_id("ms_sigma")
    scans: list[Field | Image] = [
        *(field for field in before.fields if not field.excluded),
        *(image for image in before.images if image.counted),
    ]
    for scan in scans:
        upkeep.label(scan, before, method, cnn_id)
    number = None
    if before.method not in (None, method) or (before.images and before.cnn != cnn_id):
        upkeep.hold()
        number = record_action(store, Relabel(name, method, cnn_id))  # the one step that moves the figures
        upkeep.settle()  # excluded fields, and any scan that has arrived meanwhile
    return Relabelled(before, upkeep.reader.read().sample(name), number)
