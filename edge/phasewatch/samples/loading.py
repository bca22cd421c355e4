"""Loading a stored field's arrays, with the user's corrections applied."""

from phasewatch.analysis import EbsdAnalysis
from phasewatch.grains.grains import Grains
from phasewatch.samples.corrections import corrected_labelling
from phasewatch.samples.field import Field
from phasewatch.samples.grain_size import GrainCount, count_grains
from phasewatch.store.maps import load_grain_map, load_grain_table, load_measurement
from phasewatch.store.store import Store


def load_analysis(store: Store, field: Field) -> EbsdAnalysis:
    """With the user's corrections applied."""
    labelling = corrected_labelling(store, field)
    return EbsdAnalysis(load_measurement(store, field.id), labelling, field.record.seconds)


def stored_grains(store: Store, field: Field) -> Grains:
    return Grains(load_grain_map(store, field.id), *load_grain_table(store, field.id))


def stored_grain_counts(store: Store, field: Field) -> dict[str, GrainCount]:
    point_area_um2 = field.record.area_um2 / field.record.measured_points
    return count_grains(stored_grains(store, field), corrected_labelling(store, field).label, point_area_um2)
