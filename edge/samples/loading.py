"""A stored field as if it had just been analysed."""

from edge.analysis import EbsdAnalysis
from edge.samples.corrections import corrected_labelling
from edge.samples.field import Field
from edge.store.maps import load_measurement
from edge.store.store import Store


def load_analysis(store: Store, field: Field) -> EbsdAnalysis:
    """With the user's corrections applied."""
    labelling = corrected_labelling(store, field)
    return EbsdAnalysis(load_measurement(store, field.id), labelling, field.record.seconds)
