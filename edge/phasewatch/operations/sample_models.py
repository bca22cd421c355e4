"""Keeping each sample with its own models, and each of its scans labelled by them."""

from collections.abc import Iterator
from dataclasses import dataclass

from phasewatch.errors import Refusal, Unwritable
from phasewatch.operations.labelling import ScanLabeler
from phasewatch.samples.contents import Contents, ContentsReader
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.sample import Sample
from phasewatch.store.actions import Action, Hold, Method, Relabel
from phasewatch.store.filing_actions import Configure, Sheet
from phasewatch.store.records import digest
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.models import keep_model
from phasewatch.store.writing.store import WritableStore


class SampleModels:
    def __init__(self, store: WritableStore) -> None:
        self.store = store
        self.reader = ContentsReader(store)
        self.scans = ScanLabeler(store, self.reader.catalog)
        self._failed: set[tuple[str, str]] = set()

    def regroup(self, action: Action) -> int:
        """Record an action that may move scans. A new sample inherits the models of its first scan."""
        with self.store.lock():
            before = self.hold()
            number = record_action(self.store, action)
            after = self.reader.read()
            if isinstance(action, Sheet | Configure):  # these rename samples, even back to a former name
                have_method = {sample.name for sample in _named(before) if sample.fields}
                have_cnn = {sample.name for sample in _named(before) if sample.images}
            else:
                have_method, have_cnn = set(after.journal.methods), set(after.journal.cnns)

            def former(scan: Field | Image) -> Sample:
                return before.samples[before.by_id[scan.id].sample]

            methods = {
                sample.name: former(first).method or Method(first.best.model, first.best.settings)
                for sample in _named(after)
                for first in sample.fields[:1]
                if sample.name not in have_method
            }
            cnns = {
                s.name: former(s.images[0]).cnn for s in _named(after) if s.images and s.name not in have_cnn
            }
            if methods or cnns:
                record_action(self.store, Hold(methods, cnns))
        return number

    def regroup_and_label(self, action: Action) -> int:
        number = self.regroup(action)
        self.label_waiting()
        return number

    def hold(self) -> Contents:
        """Write down the models of new samples, which so far follow only from their first scans."""
        with self.store.lock():
            contents = self.reader.read()
            held, samples = contents.journal, _named(contents)
            methods = {s.name: s.method for s in samples if s.method and s.name not in held.methods}
            cnns = {s.name: s.cnn for s in samples if s.images and s.name not in held.cnns}
            if methods or cnns:
                record_action(self.store, Hold(methods, cnns))
            return contents

    def label_waiting(self) -> list[str]:
        """Label whatever waits for its sample's models. Returns what could not be, once for each."""
        faults = []
        for sample in _named(self.hold()):
            for scan in _waiting(sample):
                attempt = scan.id, digest(sample.method, sample.cnn)
                try:
                    if attempt not in self._failed:
                        self.scans.label(scan, sample, sample.method, sample.cnn)
                except Unwritable:
                    raise
                except Exception as error:  # one scan must not hold up the others
                    self._failed.add(attempt)
                    faults.append(f"{scan.file} cannot be labelled for {sample.name}: {error}")
        return faults


def _named(contents: Contents) -> list[Sample]:
    return [sample for sample in contents.samples.values() if sample.name != UNASSIGNED]


def _waiting(sample: Sample) -> Iterator[Field | Image]:
    yield from (each for each in sample.fields if not each.labels or each.record.export != each.best.export)
    yield from (each for each in sample.images if sample.cnn and each.counted and not each.reading)


@dataclass(frozen=True)
class Relabelled:
    before: Sample
    after: Sample
    number: int | None
    """Of the action; None if the sample had those models already."""


def relabel(store: WritableStore, name: str) -> Relabelled:
    """Corrections stay, and so do the old labels, so undoing it brings back the very same figures."""
    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    before = contents.sample(name)
    if name == UNASSIGNED:
        raise Refusal("Scans in no sample have no totals to relabel. Assign them to a sample first.")
    method = Method(
        keep_model(store, store.models.labeler()).id, contents.journal.filing.configuration.settings
    )
    cnn_id = store.models.promoted_id("ms_sigma")
    scans: list[Field | Image] = [
        *(field for field in before.fields if not field.excluded),
        *(image for image in before.images if image.counted),
    ]
    for scan in scans:
        sample_models.scans.label(scan, before, method, cnn_id)
    number = None
    if before.method not in (None, method) or (before.images and before.cnn != cnn_id):
        sample_models.hold()
        number = record_action(store, Relabel(name, method, cnn_id))  # the one step that moves the figures
        sample_models.label_waiting()  # excluded fields, and any scan that has arrived meanwhile
    return Relabelled(before, sample_models.reader.read().sample(name), number)
