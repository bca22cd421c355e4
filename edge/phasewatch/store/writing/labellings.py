"""Storing a model's names for a stored scan."""

from phasewatch.constituents.labelling import Labelling
from phasewatch.grains.grains import Grains
from phasewatch.ms_sigma.reading import ImageReading
from phasewatch.store.arrays import write_arrays
from phasewatch.store.labellings import ImageLabels, MapLabels, labelling_name
from phasewatch.store.writing.store import WritableStore


def save_labelling(store: WritableStore, measurement_id: str, labelling: Labelling, grains: Grains) -> None:
    record = MapLabels(
        measurement=measurement_id,
        model=labelling.model,
        points=labelling.tally(grains.points).points,
        warnings=labelling.warnings,
    )
    with store.stage() as staged:
        arrays = write_arrays(staged, {"label": labelling.label, "confidence": labelling.confidence})
        name = labelling_name(measurement_id, labelling.model)
        store.publish(staged, "labellings", name, {"record": record, "arrays": arrays})


def save_reading(store: WritableStore, measurement_id: str, reading: ImageReading) -> None:
    name = labelling_name(measurement_id, reading.model, reading.specimen)
    record = ImageLabels(measurement=measurement_id, reading=reading)
    with store.stage() as staged:
        store.publish(staged, "labellings", name, {"record": record, "arrays": {}})
