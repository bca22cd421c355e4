"""A sample: its fields and images, and the figures that follow from them."""

from dataclasses import dataclass, field
from functools import cached_property
from math import fsum
from typing import Literal

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, BCC_CONSTITUENTS, SteelClass
from phasewatch.constituents.teaching.declared import Declared
from phasewatch.errors import Refusal
from phasewatch.ms_sigma.austenite_summary import MappedAustenite
from phasewatch.ms_sigma.estimate import MsEstimate
from phasewatch.ms_sigma.figures import MsFigures
from phasewatch.ms_sigma.grade_shift import GradeShift
from phasewatch.ms_sigma.running import running_estimate
from phasewatch.samples.advice import GOOD_HIT_RATE
from phasewatch.samples.austenite import mapped_austenite
from phasewatch.samples.field import Field
from phasewatch.samples.grade import Grade
from phasewatch.samples.grain_size import FieldCounts, GrainSize, grain_sizes
from phasewatch.samples.image import Image
from phasewatch.samples.labeler_error import LabelerError, Reference
from phasewatch.samples.lookup import Lookup
from phasewatch.samples.ms_figures import figures_of
from phasewatch.samples.ranges import ErrorSource, Interval, Range
from phasewatch.samples.statistics import Pooled, pool
from phasewatch.samples.verdict import Findings, Verdict, judge
from phasewatch.settings import Settings
from phasewatch.sheet.row import SampleRow
from phasewatch.store.actions import Method
from phasewatch.store.store import Store

DAMAGE_WARNING = "The store is damaged, so a field or an action may be missing here. Run `phasewatch doctor`."
Behind = Literal["answers", "grade"]
_BEHIND: dict[Behind, str] = {
    "answers": "The latest answers are not yet in these figures. If that lasts, relabel the sample.",
    "grade": "The grade or its constituents have changed since this sample was labelled. Relabel the sample.",
}


@dataclass(frozen=True)
class Sample:
    name: str
    fields: list[Field]
    """In order of arrival, counted or not."""
    images: list[Image]
    also_found: list[Field]
    """Fields that were found here too, but count in another sample."""
    row: SampleRow | None
    grade: Grade
    """With the sample's own values laid over it."""
    method: Method | None
    cnn: str | None
    behind: Behind | None
    """What the method has yet to take in."""
    step_um: float | None
    """The commonest step of the fields counted."""
    filing_questions: tuple[str, ...]
    notes: tuple[str, ...]
    measured_specimens: int
    """Samples in the store from which a CNN could learn."""
    store_is_damaged: bool
    lookup: Lookup = field(compare=False, repr=False)
    references: tuple[Reference, ...] = ()
    ms_shift: GradeShift | None = None

    @property
    def store(self) -> Store:
        return self.lookup.store

    @property
    def model(self) -> str | None:
        return self.method.model if self.method else None

    @property
    def settings(self) -> Settings | None:
        return self.method.settings if self.method else None

    @property
    def declared(self) -> Declared:
        """The constituents and classes with which the fields were labelled."""
        return (self.method and self.method.teaching and self.method.teaching.declared) or Declared()

    @property
    def classes(self) -> tuple[SteelClass, ...]:
        return self.declared.classes

    @property
    def scans(self) -> list[Field | Image]:
        return [*self.fields, *self.images]

    @property
    def last_arrival(self) -> float:
        return max(scan.last_arrival for scan in (*self.scans, *self.also_found))

    @cached_property
    def counted(self) -> list[Field]:
        return [field for field in self.fields if field.counted]

    @cached_property
    def totals(self) -> Pooled | None:
        percents = [
            f.percent | f.summary.tally.class_percent for f in self.counted if f.percent and f.summary
        ]
        return pool(percents, [field.steel_area_um2 for field in self.counted]) if percents else None

    @property
    def class_percent(self) -> dict[str, float]:
        return (
            {each.name: self.totals.estimates[each.name].mean for each in self.classes} if self.totals else {}
        )

    @property
    def excluded_percent(self) -> float | None:
        """Mount, pores, dirt and masks, as a share of the measured area."""
        measured_um2 = fsum(field.share * field.record.area_um2 for field in self.counted)
        steel_um2 = fsum(field.steel_area_um2 for field in self.counted)
        return 100 * (1 - steel_um2 / measured_um2) if self.counted else None

    @property
    def indexed_austenite_percent(self) -> float | None:
        """fcc iron as a share of the indexed area, before clean-up."""
        austenite_um2, indexed_um2 = [], []
        for each in self.counted:
            record = each.record
            if record.indexed_austenite_points is None:
                return None
            point_um2 = each.share * record.area_um2 / record.measured_points
            austenite_um2.append(point_um2 * record.indexed_austenite_points)
            indexed_um2.append(point_um2 * record.indexed_points)
        return 100 * fsum(austenite_um2) / fsum(indexed_um2) if any(indexed_um2) else None

    @cached_property
    def labeler_error(self) -> LabelerError | None:
        if self.totals is None or self.method is None:
            return None
        return LabelerError(self.counted, self.totals, self.method, self.references, self.lookup)

    @property
    def ranges(self) -> dict[str, Range]:
        """For each of FIGURES and each class. Empty without totals."""
        return self.labeler_error.ranges if self.labeler_error else {}

    @property
    def possible(self) -> dict[str, Interval] | None:
        return {name: each.possible for name, each in self.ranges.items()} or None

    @property
    def error_source(self) -> ErrorSource | None:
        return self.labeler_error.source if self.labeler_error else None

    @property
    def error_basis(self) -> str | None:
        """What the labeler's error rests on, and who answered, in sentences."""
        return self.labeler_error.basis if self.labeler_error else None

    @property
    def labeler_error_points(self) -> float | None:
        """The largest half-width of a range, without sampling."""
        widths = [
            self.ranges[name].of_labeler
            for name in (*BCC_CONSTITUENTS, BAINITE_AND_MARTENSITE)
            if self.ranges
        ]
        return max(((high - low) / 2 for low, high in widths), default=None)

    @cached_property
    def grain_sizes(self) -> dict[str, GrainSize]:
        fields = []
        for each in self.counted:
            assert each.summary
            try:
                counts = each.summary.grain_counts
                counts = self.lookup.corrected(each.summary, []).grain_counts if counts is None else counts
            except Refusal:  # doctor names the damage
                return {}
            fields.append(
                FieldCounts(counts or {}, each.record.area_um2 / each.record.measured_points, each.share)
            )
        return grain_sizes(fields)

    @cached_property
    def questions(self) -> list[str]:
        """What could change the verdict and is not settled. Each says how to settle it."""
        of_fields = (question for field in (*self.fields, *self.also_found) for question in field.questions)
        state = (DAMAGE_WARNING if self.store_is_damaged else None, self.behind and _BEHIND[self.behind])
        return list(
            dict.fromkeys(filter(None, (*state, *self.grade.questions, *self.filing_questions, *of_fields)))
        )

    @cached_property
    def verdict(self) -> Verdict | None:
        """None if there are no limits, and nothing that may be one."""
        if not (self.grade.limits or self.grade.questions or self.filing_questions):
            return None
        return judge(self._findings(), self.grade.limits, self.grade.rule, self.questions)

    @cached_property
    def mapped_austenite(self) -> MappedAustenite | None:
        if self.totals is None:
            return None
        return mapped_austenite(self.lookup, self.row, self.counted, self.totals.percent["austenite"])

    @cached_property
    def ms_figures(self) -> MsFigures:
        return figures_of(self.row, self.ms, self.mapped_austenite, self.ms_shift)

    @cached_property
    def ms(self) -> MsEstimate:
        """Of the austenite at the anneal only. ms_figures has both figures."""
        return self._estimate([image for image in self.images if image.counted])

    def ms_by_image(self) -> list[MsEstimate]:
        """List the estimate as it stood after each image that counts."""
        images = [image for image in self.images if image.counted]
        return [self._estimate(images[: count + 1]) for count in range(len(images))]

    @property
    def warnings(self) -> list[str]:
        scans: list[Field | Image] = [*self.fields, *self.also_found, *self.images]
        flags = (flag for scan in scans for flag in scan.flags)
        return list(dict.fromkeys([*self.questions, *self._surprises(), *self.notes, *flags]))

    def _surprises(self) -> list[str]:
        undeclared = (
            self.labeler_error.undeclared_percent
            if self.declared != Declared() and self.labeler_error
            else {}
        )
        return [
            f"About {percent:.0f} % of the area looks like {name}, which the grade does not list."
            for name, percent in undeclared.items()
        ]

    def _findings(self) -> Findings:
        if (error := self.labeler_error) is None:
            return Findings(0)
        doubted = [
            (field, field.labels.doubt) for field in self.counted if field.labels and field.labels.doubt
        ]
        doubts = (
            f"the labeler cannot be relied on in {field.file} ({why.rstrip('.')}); "
            "exclude that field, or scan it again"
            for field, why in doubted
        )
        return Findings(
            len(self.counted),
            error.ranges,
            self.grain_sizes if any(limit.quantity != "percent" for limit in self.grade.limits) else {},
            error.allows_both_laths,
            next(doubts, None),
            all(field.record.hit_rate >= GOOD_HIT_RATE for field, _ in doubted),
            {} if error.was_looked_at else error.undeclared_percent,
        )

    def _estimate(self, images: list[Image]) -> MsEstimate:
        return running_estimate(
            self.row.specimen if self.row else None,
            [image.reading for image in sorted(images, key=lambda image: image.id) if image.reading],
            images=len(images),
            measured_specimens=self.measured_specimens,
            mapped=self.mapped_austenite,
        )
