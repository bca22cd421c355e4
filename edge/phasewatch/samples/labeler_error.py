"""What a sample's ranges rest on: checks on like samples, their measured fractions, or else simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from operator import mul

import msgspec

from phasewatch.constituents.names import (
    BAINITE_AND_MARTENSITE,
    BCC_CONSTITUENTS,
    FIGURES,
    SteelClass,
    figure,
)
from phasewatch.constituents.teaching.look import Look, is_like, mean_look
from phasewatch.samples import checks, ranges
from phasewatch.samples.field import Field
from phasewatch.samples.lookup import Lookup
from phasewatch.samples.ranges import ErrorSource, Interval, Range
from phasewatch.samples.statistics import Pooled
from phasewatch.store.actions import Method
from phasewatch.store.labellings import MapLabels
from phasewatch.store.teaching import Check, Evidence
from phasewatch.text import counted

SURPRISE_PERCENT = 5.0
"""So much area that looks like an undeclared constituent needs a person to look."""
ANSWERS_TO_HAVE_LOOKED = 5
MISNAMED_GRAIN_SIZE = 2.0
"""In mean grains. Weighted by area, a grain is larger than the mean."""


@dataclass(frozen=True)
class Reference:
    """A sample of the grade whose fractions were measured by other means, and which taught nothing."""

    look: Look
    step_um: float
    differences: dict[str, float]
    """Measured minus found, by figure."""


class LabelerError:
    def __init__(
        self,
        fields: Sequence[Field],
        totals: Pooled,
        method: Method,
        references: Sequence[Reference],
        lookup: Lookup,
    ) -> None:
        """fields are those counted."""
        self._fields, self._totals, self._method = fields, totals, method
        self._references, self._lookup = references, lookup
        self._summaries = [field.summary for field in fields if field.summary]
        self._declared = method.teaching.declared if method.teaching else None

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """For each of FIGURES and each class."""
        found = {name: self._range(name) for name in FIGURES}
        for each in self._declared.classes if self._declared else ():
            found[each.name] = self._checked(each, each.name) or ranges.unchecked_class_range(
                self._totals.estimates[each.name], found[each.constituent.key]
            )
        return found

    @property
    def source(self) -> ErrorSource:
        sources = {each.source for each in self.ranges.values()}
        return "checks" if "checks" in sources else "references" if "references" in sources else "simulated"

    @property
    def basis(self) -> str:
        """The source, in a sentence."""
        if self.source == "checks":
            people = ", ".join(sorted({name for each in self._evidence for name in each.checked_by}))
            checked = [each for each in self._evidence if each.checks]
            where = f"{counted(len(checked), 'like sample')} of the grade"
            where = "this sample" if all(map(self._is_own, checked)) else where
            return (
                f"The labeler's error was measured by {len(self.checks)} blind checks on {where}, answered "
                f"by {people}. The checks measure agreement with those answers."
            )
        if self.source == "references":
            names = [name for name, each in self.ranges.items() if each.source == "references"]
            return (
                f"The labeler's error in {' and '.join(names)} comes from the measured fractions of "
                f"{len(self._like_references)} like samples of the grade. Any other is from simulation."
            )
        basis = (
            "The labeler's error is estimated from simulated maps, and has not been measured on this steel."
        )
        if self.checks:
            return f"{basis} It needs {checks.LEAST_CHECKS} checks, and has {len(self.checks)}."
        if any(each.checks for each in self._all_evidence):
            return f"{basis} The grade's checks are on samples with another step or look."
        return basis

    @cached_property
    def checks(self) -> list[Check]:
        """Those that vouch for this sample. On its own fields they are scored after the corrections."""
        found = [check for each in self._evidence for check in each.checks]
        for field in self._fields:
            if found and field.labels and (names := field.user_names):
                ids = {record.id for record in field.versions.records}
                own = [at for at, check in enumerate(found) if check.answer.question.measurement in ids]
                points = [(found[at].answer.question.row, found[at].answer.question.column) for at in own]
                for at, name in zip(own, self._lookup.names_at(field.labels, names, points), strict=True):
                    found[at] = msgspec.structs.replace(found[at], label=name)
        return found

    @cached_property
    def look(self) -> Look:
        return mean_look([field.labels.look for field in self._fields if field.labels])

    @cached_property
    def undeclared_percent(self) -> dict[str, float]:
        """The constituents that the grade does not list, if much of some field looks like them."""
        shares = [each.undeclared_percent for each in self._summaries]
        if all(sum(each.values()) < SURPRISE_PERCENT for each in shares):
            return {}
        names = [name for name in BCC_CONSTITUENTS if any(each.get(name, 0) >= 1 for each in shares)]
        return {name: self._mean([each.get(name, 0.0) for each in shares]) for name in names}

    @property
    def was_looked_at(self) -> bool:
        """Whether a person has answered on this sample, or on a like one."""
        own = sum(len(field.answers) for field in self._fields)
        others = sum(each.answers + len(each.checks) for each in self._evidence)
        return max(own, others) >= ANSWERS_TO_HAVE_LOOKED

    @property
    def allows_both_laths(self) -> bool:
        return self._declared is None or {"bainite", "martensite"} <= set(self._declared.allowed)

    def _range(self, name: str) -> Range:
        estimate = self._totals.estimates[name]
        is_measured = self.checks or self._references
        if is_measured and (self._is_labelled(name) or checks.is_ever_disputed(self.checks, name)):
            if checked := self._checked(name, name):
                return checked
            differences = [
                each.differences[name] for each in self._like_references if name in each.differences
            ]
            if len(differences) >= checks.LEAST_REFERENCES:
                return ranges.measured_range(
                    estimate, checks.error_from_references(differences), "references"
                )
        below, above = map(self._mean, zip(*[each[name] for each in self._error_points], strict=True))
        return ranges.simulated_range(estimate, below, above)

    def _is_labelled(self, name: str) -> bool:
        allowed = self._declared.allowed if self._declared else BCC_CONSTITUENTS
        return (
            any(each in allowed for each in name.split("+"))
            if name == BAINITE_AND_MARTENSITE
            else name in allowed
        )

    def _checked(self, what: str | SteelClass, name: str) -> Range | None:
        if len(self.checks) < checks.LEAST_CHECKS:
            return None
        estimate = self._totals.estimates[name]
        checked_percent = fsum(
            len(each.checks) * (estimate.mean if self._is_own(each) else figure(each.percent, name))
            for each in self._evidence
        ) / len(self.checks)
        error = checks.error_from_checks(
            self.checks, what, estimate.mean, checked_percent, self._grain_percent
        )
        return ranges.measured_range(estimate, error, "checks")

    @cached_property
    def _grain_percent(self) -> float:
        checked = [each for each in self._evidence if each.checks]
        if all(map(self._is_own, checked)):
            return 0.0
        own = sum(field.record.grains_min10 for field in self._fields)
        return (
            100 * MISNAMED_GRAIN_SIZE * (1 / max(own, 1) + 1 / max(sum(each.grains for each in checked), 1))
        )

    @cached_property
    def _error_points(self) -> list[dict[str, Interval]]:
        return list(map(self._error_points_of, self._summaries))

    def _error_points_of(self, summary: MapLabels) -> dict[str, Interval]:
        return summary.error_points or ranges.constant_error_points(
            summary.tally.percent, self._lookup.fraction_error(summary.model)
        )

    @cached_property
    def _weights(self) -> list[float]:
        total = fsum(field.steel_area_um2 for field in self._fields)
        return [field.steel_area_um2 / total for field in self._fields]

    def _mean(self, values: Sequence[float]) -> float:
        return fsum(map(mul, self._weights, values))

    @property
    def _all_evidence(self) -> tuple[Evidence, ...]:
        teaching = self._method.teaching
        return self._lookup.evidence(teaching.evidence) if teaching and teaching.evidence else ()

    @cached_property
    def _evidence(self) -> list[Evidence]:
        return [each for each in self._all_evidence if self._is_own(each) or self._is_like(each)]

    @cached_property
    def _like_references(self) -> list[Reference]:
        return list(filter(self._is_like, self._references))

    def _is_own(self, evidence: Evidence) -> bool:
        """Whether it was gathered on this sample, as it still stands in the main."""
        own = self._fields_of(evidence)
        return fsum(field.steel_area_um2 for field in own) >= fsum(f.steel_area_um2 for f in self._fields) / 2

    def _fields_of(self, evidence: Evidence) -> Iterator[Field]:
        return (
            f for f in self._fields if any(each.id in evidence.measurements for each in f.versions.records)
        )

    def _is_like(self, known: Evidence | Reference) -> bool:
        step_um = self._mean([field.record.step_um for field in self._fields])
        return is_like(self.look, step_um, known.look, known.step_um)
