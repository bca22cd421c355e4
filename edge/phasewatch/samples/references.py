"""Finding the samples whose measured fractions can vouch for the labeler on others of their grade."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from phasewatch.samples.checks import LEAST_REFERENCES
from phasewatch.samples.labeler_error import Reference
from phasewatch.samples.lookup import Lookup
from phasewatch.samples.sample import Sample


def with_references(samples: Sequence[Sample], lookup: Lookup) -> list[Sample]:
    """Give each sample the references that were labelled exactly as it was."""
    measured: dict[object, list[Sample]] = defaultdict(list)
    for sample in samples:
        if sample.row and sample.row.measured_percent and sample.grade.is_named and sample.counted:
            measured[_labelled_as(sample)].append(sample)
    references = {
        key: tuple(_reference(sample) for sample in group if _taught_nothing(sample, lookup))
        for key, group in measured.items()
        if len(group) >= LEAST_REFERENCES
    }
    if not references:
        return list(samples)
    return [replace(sample, references=references.get(_labelled_as(sample), ())) for sample in samples]


def _labelled_as(sample: Sample) -> object:
    method = sample.method
    return method and (sample.grade.key, method.model, method.head, method.settings.grain_angle_deg)


def _taught_nothing(sample: Sample, lookup: Lookup) -> bool:
    """The nightly training may have used the measured fractions of a sample older than the model."""
    promoted = [each.time for each in lookup.store.models.history("labeler") if each.model == sample.model]
    is_newer = sample.fields[0].time > min(promoted, default=0.0)
    return is_newer and not any(field.user_names for field in sample.fields)


def _reference(sample: Sample) -> Reference:
    assert sample.row and sample.totals and sample.labeler_error and sample.step_um
    found = sample.totals.estimates
    differences = {
        name: value - found[name].mean for name, value in sample.row.measured_percent.items() if name in found
    }
    return Reference(sample.labeler_error.look, sample.step_um, differences)
