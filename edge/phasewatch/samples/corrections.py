"""A field's labels once its user's corrections are laid over the model's."""

from dataclasses import replace

from phasewatch.constituents.labelling import Labelling
from phasewatch.constituents.names import Constituent
from phasewatch.errors import Refusal
from phasewatch.samples.field import Field
from phasewatch.store.actions import Correct
from phasewatch.store.labellings import MapLabels, load_labelling
from phasewatch.store.maps import load_grain_map, load_grain_table
from phasewatch.store.store import Store


def corrected_grains(store: Store, field: Field) -> dict[int, Constituent]:
    """The user's name for each corrected grain, by its number."""
    return _by_grain(store, field.id, field.corrections)


def corrected_labelling(store: Store, field: Field) -> Labelling:
    """A corrected grain has a confidence of 1."""
    if field.labels is None:
        raise Refusal(f"{field.file} is not yet labelled by its sample's model. Relabel {field.sample}.")
    return _corrected(store, field.labels, field.corrections)


def corrected_points(store: Store, labels: MapLabels, corrections: list[Correct]) -> list[int]:
    _, points, _ = load_grain_table(store, labels.measurement)
    return list(_corrected(store, labels, corrections).tally(points).points)


def _corrected(store: Store, labels: MapLabels, corrections: list[Correct]) -> Labelling:
    labelling = load_labelling(store, labels.measurement, labels.model)
    label, confidence = labelling.code.copy(), labelling.confidence.copy()
    for grain, constituent in _by_grain(store, labels.measurement, corrections).items():
        label[grain], confidence[grain] = constituent, 1
    return replace(labelling, code=label, confidence=confidence)


def _by_grain(store: Store, measurement_id: str, corrections: list[Correct]) -> dict[int, Constituent]:
    if not corrections:
        return {}
    grain_map = load_grain_map(store, measurement_id)
    return {int(grain_map[each.row, each.column]): each.constituent for each in corrections}
