"""Labelling a stored scan with a given model."""

from functools import lru_cache
from typing import TYPE_CHECKING

from phasewatch.grains.feature_names import FEATURE_VERSION
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.sample import Sample
from phasewatch.store.actions import Method
from phasewatch.store.catalog import Catalog
from phasewatch.store.labellings import labelling_name
from phasewatch.store.writing.store import WritableStore

if TYPE_CHECKING:
    from phasewatch.constituents.labeler import Labeler
    from phasewatch.ms_sigma.cnn import DualModeCnn

MODELS_IN_MEMORY = 4


class ScanLabeler:
    def __init__(self, store: WritableStore, catalog: Catalog) -> None:
        self.store, self._catalog = store, catalog
        self.labeler = lru_cache(MODELS_IN_MEMORY)(self._load_labeler)
        self._cnn = lru_cache(MODELS_IN_MEMORY)(self._load_cnn)

    def label(self, scan: Field | Image, sample: Sample, method: Method | None, cnn: str | None) -> None:
        if isinstance(scan, Field) and method:
            self._label_field(scan, method)
        elif isinstance(scan, Image) and cnn and sample.row:
            from phasewatch.store.images import load_image
            from phasewatch.store.writing.labellings import save_reading

            reading = self._cnn(cnn).read(load_image(self.store, scan.id), sample.row.specimen)
            save_reading(self.store, scan.id, reading)

    def _label_field(self, field: Field, method: Method) -> None:
        from phasewatch.grains.measurement import measure
        from phasewatch.store.maps import load_fingerprint, load_measurement
        from phasewatch.store.writing.labellings import save_labelling
        from phasewatch.store.writing.maps import map_record, save_map

        fitting = [
            record
            for record in field.versions.records
            if (record.export, record.settings) == (field.best.export, method.settings)
        ]
        if any(labelling_name(each.id, method.model) in self._catalog.labellings for each in fitting):
            return
        labeler = self.labeler(method.model)
        record = next((each for each in fitting if each.feature_version == FEATURE_VERSION), None)
        measurement = load_measurement(self.store, (record or field.best).id)
        if record:
            save_labelling(self.store, record.id, labeler.label(measurement), measurement.grains)
            return
        measurement = measure(measurement.scan, method.settings)
        labelling = labeler.label(measurement)
        fingerprint = load_fingerprint(self.store, field.best.id)
        record = map_record(measurement, labelling, fingerprint, field.best.source, field.best.seconds)
        save_map(self.store, record, measurement, labelling, fingerprint, lambda: [field.best.id])

    def _load_labeler(self, model_id: str) -> "Labeler":
        from phasewatch.constituents.labeler import Labeler

        return Labeler(self.store.models.get(model_id))

    def _load_cnn(self, model_id: str) -> "DualModeCnn":
        from phasewatch.ms_sigma.cnn import DualModeCnn

        return DualModeCnn(self.store.models.get(model_id))
