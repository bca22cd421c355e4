"""Keeping each sample with its own models, and each of its scans labelled by them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from edge.grains.feature_names import FEATURE_VERSION
from edge.samples.field import Field
from edge.samples.image import Image
from edge.samples.lab import Lab, LabReader
from edge.samples.naming import UNASSIGNED
from edge.samples.sample import Sample
from edge.store.actions import Action, Configure, Hold, Method, Sheet, record_action
from edge.store.records import digest, labelling_name
from edge.store.store import Store, Unwritable

if TYPE_CHECKING:
    from edge.constituents.labeler import Labeler
    from edge.ms_sigma.cnn import DualModeCnn

MODELS_IN_MEMORY = 4


class Upkeep:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.reader = LabReader(store)
        self.labeler = lru_cache(MODELS_IN_MEMORY)(self._load_labeler)
        self._cnn = lru_cache(MODELS_IN_MEMORY)(self._load_cnn)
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

    def hold(self) -> Lab:
        """Write down the models of new samples, which so far follow only from their first scans."""
        with self.store.lock():
            lab = self.reader.read()
            held, samples = lab.journal, _named(lab)
            methods = {s.name: s.method for s in samples if s.method and s.name not in held.methods}
            cnns = {s.name: s.cnn for s in samples if s.images and s.name not in held.cnns}
            if methods or cnns:
                record_action(self.store, Hold(methods, cnns))
            return lab

    def settle(self) -> list[str]:
        """Label whatever waits for its sample's models. Returns what could not be, once for each."""
        faults = []
        for sample in _named(self.hold()):
            for scan in _waiting(sample):
                attempt = scan.id, digest(sample.method, sample.cnn)
                try:
                    if attempt not in self._failed:
                        self.label(scan, sample, sample.method, sample.cnn)
                except Unwritable:
                    raise
                except Exception as error:  # one scan must not hold up the others
                    self._failed.add(attempt)
                    faults.append(f"{scan.file} cannot be labelled for {sample.name}: {error}")
        return faults

    def label(self, scan: Field | Image, sample: Sample, method: Method | None, cnn: str | None) -> None:
        if isinstance(scan, Field) and method:
            self._label_field(scan, method)
        elif isinstance(scan, Image) and cnn and sample.row:
            from edge.store.pictures import load_picture, save_reading

            reading = self._cnn(cnn).read(load_picture(self.store, scan.id), sample.row.specimen)
            save_reading(self.store, scan.id, reading)

    def _label_field(self, field: Field, method: Method) -> None:
        from edge.measurement import measure
        from edge.store import maps

        fitting = [
            record
            for record in field.versions.records
            if (record.export, record.settings) == (field.best.export, method.settings)
        ]
        if any(labelling_name(each.id, method.model) in self.reader.catalog.labellings for each in fitting):
            return
        labeler = self.labeler(method.model)
        record = next((each for each in fitting if each.feature_version == FEATURE_VERSION), None)
        measurement = maps.load_measurement(self.store, (record or field.best).id)
        if record:
            maps.save_labelling(self.store, record.id, labeler.label(measurement), measurement.grains)
            return
        measurement = measure(measurement.scan, method.settings)
        labelling = labeler.label(measurement)
        fingerprint = maps.load_fingerprint(self.store, field.best.id)
        record = maps.map_record(measurement, labelling, fingerprint, field.best.source, field.best.seconds)
        maps.save_map(self.store, record, measurement, labelling, fingerprint, lambda: [field.best.id])

    def _load_labeler(self, model_id: str) -> "Labeler":
        from edge.constituents.labeler import Labeler

        return Labeler(self.store.models.get(model_id))

    def _load_cnn(self, model_id: str) -> "DualModeCnn":
        from edge.ms_sigma.cnn import DualModeCnn

        return DualModeCnn(self.store.models.get(model_id))


def _named(lab: Lab) -> list[Sample]:
    return [sample for sample in lab.samples.values() if sample.name != UNASSIGNED]


def _waiting(sample: Sample) -> Iterator[Field | Image]:
    yield from (each for each in sample.fields if not each.labels or each.record.export != each.best.export)
    yield from (each for each in sample.images if sample.cnn and each.counted and not each.reading)
