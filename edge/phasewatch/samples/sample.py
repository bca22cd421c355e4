"""A sample: its fields and pictures, and the figures that follow from them."""

from dataclasses import dataclass
from functools import cached_property

from phasewatch.ms_sigma.estimate import MsEstimate
from phasewatch.ms_sigma.running import running_estimate
from phasewatch.samples.field import Field
from phasewatch.samples.image import Image
from phasewatch.samples.statistics import Pooled, pool
from phasewatch.samples.verdict import Verdict, judge
from phasewatch.settings import Settings
from phasewatch.sheet.row import SampleRow
from phasewatch.store.actions import Method

DAMAGE_WARNING = "The store is damaged, so a field or an action may be missing here. Run `phasewatch doctor`."


@dataclass(frozen=True)
class Sample:
    name: str
    fields: list[Field]
    """In order of arrival, counted or not."""
    images: list[Image]
    also_found: list[Field]
    """Fields that were found here too, but count in another sample."""
    row: SampleRow | None
    method: Method | None
    cnn: str | None
    step_um: float | None
    """The commonest step of the fields counted."""
    fraction_error: float | None
    """The labeler's own error in points, which the interval does not cover."""
    measured_specimens: int
    """Samples in the store from which a CNN could learn."""
    store_is_damaged: bool

    @property
    def model(self) -> str | None:
        return self.method.model if self.method else None

    @property
    def settings(self) -> Settings | None:
        return self.method.settings if self.method else None

    @property
    def last_arrival(self) -> float:
        scans: list[Field | Image] = [*self.fields, *self.images, *self.also_found]
        return max(scan.versions.records[-1].time for scan in scans)

    @cached_property
    def counted(self) -> list[Field]:
        return [field for field in self.fields if field.counted]

    @cached_property
    def totals(self) -> Pooled | None:
        percents = [field.percent for field in self.counted if field.percent]
        return pool(percents, [field.record.area_um2 for field in self.counted]) if percents else None

    @cached_property
    def verdict(self) -> Verdict | None:
        if self.row is None:
            return None
        least, most = self.row.min_percent, self.row.max_percent
        limits = {name: (least.get(name), most.get(name)) for name in least | most}
        return judge(self.totals, limits, self.fraction_error)

    @cached_property
    def ms(self) -> MsEstimate:
        return self._estimate([image for image in self.images if image.counted])

    def ms_by_image(self) -> list[MsEstimate]:
        """The estimate as it stood after each picture that counts."""
        images = [image for image in self.images if image.counted]
        return [self._estimate(images[: count + 1]) for count in range(len(images))]

    @property
    def warnings(self) -> list[str]:
        scans: list[Field | Image] = [*self.fields, *self.also_found, *self.images]
        fault = self.row.specimen.fault if self.row else None
        flags = (flag for scan in scans for flag in scan.flags)
        return list(filter(None, [DAMAGE_WARNING if self.store_is_damaged else None, fault, *flags]))

    def _estimate(self, images: list[Image]) -> MsEstimate:
        return running_estimate(
            self.row.specimen if self.row else None,
            [image.reading for image in sorted(images, key=lambda image: image.id) if image.reading],
            images=len(images),
            measured_specimens=self.measured_specimens,
        )
