"""One SEM image as its sample sees it."""

from collections.abc import Mapping
from dataclasses import dataclass

from phasewatch.ms_sigma.reading import ImageReading
from phasewatch.samples.versions import Scan, Versions, exclusion
from phasewatch.sheet.row import SampleRow
from phasewatch.store.labellings import ImageLabels, LabellingRecord, labelling_name
from phasewatch.store.records import ImageRecord


@dataclass(frozen=True, slots=True)
class Image(Scan[ImageRecord]):
    reading: ImageReading | None
    """By the sample's CNN, for the sample's row as it now stands."""

    @property
    def warnings(self) -> list[str]:
        return [*self.record.warnings, *self.flags]


def image_of(
    versions: Versions[ImageRecord],
    cnn: str | None,
    row: SampleRow | None,
    labellings: Mapping[str, LabellingRecord],
) -> Image:
    # A sidecar that came later, or was put right, makes a later version.
    record = max(versions.records, key=lambda each: (each.um_per_px is not None, each.time))
    reason = exclusion(versions)
    not_counted = record.unusable_reason if reason is None else f"excluded: {reason}"
    labels = labellings.get(labelling_name(record.id, cnn, row.specimen.for_cnn)) if cnn and row else None
    return Image(versions, record, not_counted, labels.reading if isinstance(labels, ImageLabels) else None)
