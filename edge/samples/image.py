"""One SEM picture as its sample sees it."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge.ms_sigma.reading import ImageReading
from edge.samples.sheet_row import SampleRow
from edge.samples.versions import Scan, Versions, exclusion
from edge.store.records import LabellingRecord, PictureLabels, PictureRecord, labelling_name


@dataclass(frozen=True, slots=True)
class Image(Scan[PictureRecord]):
    reading: ImageReading | None
    """By the sample's CNN, for the sample's row as it now stands."""

    @property
    def warnings(self) -> list[str]:
        return [*self.record.warnings, *self.flags]


def image_of(
    versions: Versions[PictureRecord],
    cnn: str | None,
    row: SampleRow | None,
    labellings: Mapping[str, LabellingRecord],
) -> Image:
    # A sidecar that came later, or was put right, makes a later version.
    record = max(versions.records, key=lambda each: (each.um_per_px is not None, each.time))
    reason = exclusion(versions)
    not_counted = record.unusable_reason if reason is None else f"excluded: {reason}"
    labels = labellings.get(labelling_name(record.id, cnn, row.specimen)) if cnn and row else None
    return Image(versions, record, not_counted, labels.reading if isinstance(labels, PictureLabels) else None)
