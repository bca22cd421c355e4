"""What a sample's stored maps show of its austenite. Each field's summary is kept in the store's index."""

from collections.abc import Sequence

import msgspec

from phasewatch.constituents.names import Constituent
from phasewatch.errors import Refusal
from phasewatch.ms_sigma.austenite_summary import FieldAustenite, MappedAustenite, summarise
from phasewatch.ms_sigma.load_direction import LoadDirection
from phasewatch.samples.field import Field
from phasewatch.samples.lookup import Lookup
from phasewatch.sheet.row import SampleRow

_SUMMARY_VERSION = 1
"""Goes up when summaries are computed differently, so that those in an index are no longer found."""


def mapped_austenite(
    lookup: Lookup, row: SampleRow | None, fields: Sequence[Field], percent: float
) -> MappedAustenite:
    """Merge the austenite of the counted fields, after corrections and for the row's load direction.

    percent is the sample's austenite. Arrays are opened only for a field that the index has no summary of.
    """
    direction = (row or SampleRow()).specimen.direction
    summaries = (
        _summary(lookup, each, direction) for each in fields if each.percent and each.percent["austenite"]
    )
    try:
        return MappedAustenite.of(percent, summaries)
    except Refusal as damage:
        return MappedAustenite(percent, (), str(damage))


def _summary(lookup: Lookup, field: Field, direction: LoadDirection) -> FieldAustenite:
    def work() -> FieldAustenite:
        from phasewatch.ms_sigma.austenite_grains import austenite_grains
        from phasewatch.samples.loading import load_analysis

        analysis = load_analysis(lookup.store, field)
        is_austenite = analysis.labelling.label == Constituent.AUSTENITE
        return summarise(austenite_grains(analysis.measurement, is_austenite, direction))

    assert field.labels
    depends_on = "austenite", _SUMMARY_VERSION, field.labels.name, field.user_names, direction
    summary = lookup.remembered(depends_on, FieldAustenite, work)
    return msgspec.structs.replace(summary, point_area_um2=field.share * summary.point_area_um2)
