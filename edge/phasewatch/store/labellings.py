"""One model's names for one stored scan. A field is never renamed, and a new one has a default."""

import msgspec

from phasewatch.constituents.labelling import Labelling
from phasewatch.ms_sigma.reading import ImageReading
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.store.groups import read_attribute
from phasewatch.store.records import digest, model_hash
from phasewatch.store.store import Store


class MapLabels(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="ebsd", gc=False):
    measurement: str
    model: str
    points: tuple[int, ...]
    """By constituent, in the order of Constituent."""
    warnings: tuple[str, ...] = ()


class ImageLabels(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="sem"):
    measurement: str
    reading: ImageReading


LabellingRecord = MapLabels | ImageLabels


def labelling_name(measurement_id: str, model_id: str, specimen: Specimen | None = None) -> str:
    """A CNN's reading also depends on the specimen that it was given."""
    name = f"{measurement_id}-{model_hash(model_id)}"
    return name if specimen is None else f"{name}-{digest(specimen)}"


def load_labelling(store: Store, measurement_id: str, model_id: str) -> Labelling:
    from phasewatch.store.arrays import read_arrays

    folder = store.folder / "labellings" / labelling_name(measurement_id, model_id)
    record = read_attribute(folder, "record", MapLabels)
    arrays = read_arrays(folder)
    return Labelling(record.model, arrays["label"], arrays["confidence"], record.warnings)
