"""One EBSD field as its sample sees it: the version in use, its fractions, and whether it counts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from typing import Literal

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.errors import Refusal
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.samples.versions import Scan, Versions, best_version, exclusion
from phasewatch.store.actions import Accept, Correct, Method
from phasewatch.store.labellings import LabellingRecord, MapLabels, labelling_name
from phasewatch.store.records import MapRecord

STEP_RATIO = 2.0 * 1.01
"""Fields whose steps differ by more are not pooled. The one percent allows for rounded steps."""

Recount = Callable[[MapLabels, list[Correct]], Sequence[int]]
"""Points by constituent once the corrections are applied."""


@dataclass(frozen=True, slots=True)
class Field(Scan[MapRecord]):
    best: MapRecord
    """The version that should be in use. It is, once the sample's model has labelled it."""
    labels: MapLabels | None
    corrections: list[Correct]
    percent: dict[str, float] | None
    """After corrections. None while the field waits for its sample's model."""

    @property
    def state(self) -> Literal["complete", "partial"]:
        return "partial" if self.record.partial else "complete"

    @property
    def model(self) -> str:
        return self.labels.model if self.labels else self.record.model

    @property
    def accepted(self) -> bool:
        return bool(self.versions.standing(Accept))

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.record.warnings, *(self.labels.warnings if self.labels else ()), *self.flags]
        if unused := len(self.versions.standing(Correct)) - len(self.corrections):
            warnings.append(f"Corrections made on another version of this field are not applied: {unused}.")
        return warnings


def field_of(
    versions: Versions[MapRecord],
    method: Method | None,
    labellings: Mapping[str, LabellingRecord],
    recount: Recount,
) -> Field:
    """Without a method, which is so in no sample, a field keeps the labels that it arrived with."""
    best = best_version(versions, versions.records)
    method = method or Method(best.model, best.settings)
    labelled = [
        record
        for record in versions.records
        if record.settings == method.settings and labelling_name(record.id, method.model) in labellings
    ]
    record = best_version(versions, labelled or [best])
    same_export = {each.id for each in versions.records if each.export == record.export}
    corrections = [each for each in versions.standing(Correct) if each.measurement in same_export]
    if not labelled:
        waiting = f"not yet labelled by the sample's model, {method.model}; if that lasts, relabel the sample"
        return Field(
            versions, record, _why_not_counted(versions, record) or waiting, best, None, corrections, None
        )

    labels = labellings[labelling_name(record.id, method.model)]
    assert isinstance(labels, MapLabels)
    try:
        points = recount(labels, corrections) if corrections else labels.points
    except Refusal as damage:
        return Field(versions, record, str(damage), best, labels, corrections, None)
    total = sum(points)
    percent = {name: 100 * count / total for name, count in zip(CONSTITUENTS, points, strict=True)}
    return Field(versions, record, _why_not_counted(versions, record), best, labels, corrections, percent)


def set_other_steps_apart(fields: list[Field]) -> tuple[list[Field], float | None]:
    """Also gives the commonest step, around which as many fields as possible are pooled."""
    counted = [(float(f"{each.record.step_um:.3g}"), each.record.area_um2) for each in fields if each.counted]
    counts = Counter(step for step, _ in counted)
    if len(counts) < 2:
        return fields, next(iter(counts), None)

    def merit(finest: float) -> tuple[int, int, float, float]:
        within = [(step, area) for step, area in counted if finest <= step <= STEP_RATIO * finest]
        return max(counts[step] for step, _ in within), len(within), fsum(area for _, area in within), -finest

    finest = max(counts, key=merit)
    pooled = {step for step in counts if finest <= step <= STEP_RATIO * finest}
    commonest = max(pooled, key=lambda step: (counts[step], -step))

    def judged(field: Field) -> Field:
        step = float(f"{field.record.step_um:.3g}")
        if not field.counted or step in pooled:
            return field
        why = f"its step of {step:g} µm differs more than twofold from that of the fields pooled"
        return replace(field, not_counted=why)

    return [judged(field) for field in fields], commonest


def _why_not_counted(versions: Versions[MapRecord], record: MapRecord) -> str | None:
    if (reason := exclusion(versions)) is not None:
        return f"excluded: {reason}"
    if record.partial and not versions.standing(Accept):
        share = f" ({100 * record.measured_points // record.stated_points} %)" if record.stated_points else ""
        return f"partial scan{share}; accept it to count it"
    return "in no sample; assign it to one" if versions.sample == UNASSIGNED else None
