"""The running Ms^σ of a sample's austenite at the anneal: the CNN's, or else the physical estimate."""

from collections import Counter
from collections.abc import Sequence
from math import fsum, hypot, sqrt

from msgspec.structs import replace

from phasewatch.ms_sigma.austenite_summary import MappedAustenite
from phasewatch.ms_sigma.estimate import DEFINITION, MsEstimate, declined
from phasewatch.ms_sigma.physical import physical_estimate
from phasewatch.ms_sigma.reading import LEAST_SPECIMENS, NO_STRESS, ImageReading
from phasewatch.ms_sigma.specimen import Specimen

_NO_ROW = "No composition is given for this sample. Enter it in the sample sheet."


def running_estimate(
    specimen: Specimen | None,
    readings: Sequence[ImageReading] = (),
    *,
    images: int = 0,
    measured_specimens: int | None = None,
    mapped: MappedAustenite | None = None,
) -> MsEstimate:
    """Combine at most one reading per image, all of one model. Readings made for another row are ignored.

    images counts the sample's usable images, and measured_specimens the store's samples that have both an
    image and a measured Ms^σ. They only serve to say why images are not used.
    """
    physical = physical_estimate(specimen, mapped) if specimen else declined(_NO_ROW)
    given = specimen or Specimen()
    current = [reading for reading in readings if reading.specimen.for_cnn == given.for_cnn]
    # Store format 1 also holds readings at the yield stress, which is no stress on cooling.
    used = [reading for reading in current if reading.tiles_c and given.stress]
    reasons = Counter(reading.declined for reading in current if reading.declined)
    notes = [f"{_count(count)} stored but not used: {reason}" for reason, count in reasons.items()]
    if images and specimen and not specimen.stress:
        notes = [f"{_count(images)} stored but not used: {NO_STRESS}"]
    elif images and not readings:
        notes.append(f"{_count(images)} stored but not used: {_why_no_cnn(measured_specimens)}")
    elif images > len(current):
        notes.append(f"{_count(images - len(current))} waiting for the CNN.")
    if specimen and used:
        return _cnn_estimate(specimen, used, physical, notes)
    return replace(physical, warnings=(*physical.warnings, *notes)) if notes else physical


def _cnn_estimate(
    specimen: Specimen, used: list[ImageReading], physical: MsEstimate, notes: list[str]
) -> MsEstimate:
    stress = specimen.stress
    assert stress is not None  # or the CNN would have declined
    means_c = [fsum(reading.tiles_c) / len(reading.tiles_c) for reading in used]
    mean_c = fsum(means_c) / len(used)
    tile_spread_k = _spread([reading.tiles_c for reading in used])
    image_spread_k = _spread([means_c])
    scatter_k = max(used[0].image_scatter_k, image_spread_k or 0)
    half_k = hypot(used[0].error95_k, 2 * scatter_k / sqrt(len(used)))
    if physical.interval_c and not physical.interval_c[0] <= mean_c <= physical.interval_c[1]:
        notes.append(f"The physical estimate disagrees: {physical.headline}.")
    return MsEstimate(
        method="cnn",
        ms_c=physical.ms_c,
        ms_sigma_c=round(mean_c, 1),
        interval_c=(round(mean_c - half_k, 1), round(mean_c + half_k, 1)),
        stress_mpa=round(stress.mpa, 2),
        stress=str(stress),
        model=used[0].model,
        images_used=len(used),
        tile_spread_k=tile_spread_k,
        image_spread_k=image_spread_k,
        assumptions=(
            DEFINITION,
            "The specimen is prepared and imaged like those that trained the CNN.",
        ),
        warnings=(
            *sorted({text for reading in used for text in reading.warnings}),
            *notes,
        ),
    )


def _spread(groups: Sequence[Sequence[float]]) -> float | None:
    """Give the standard deviation within groups, pooled."""
    freedom = sum(len(group) - 1 for group in groups)
    means = [fsum(group) / len(group) for group in groups]
    squares = fsum((value - mean) ** 2 for group, mean in zip(groups, means, strict=True) for value in group)
    return round(sqrt(squares / freedom), 1) if freedom else None


def _count(images: int) -> str:
    return "1 image is" if images == 1 else f"{images} images are"


def _why_no_cnn(measured_specimens: int | None) -> str:
    if measured_specimens is None:
        return "no CNN trained on this lab's measurements is in use."
    advice = f"training needs {LEAST_SPECIMENS}"
    if measured_specimens >= LEAST_SPECIMENS:
        advice = "enough for phasewatch-train ms-sigma; then relabel the sample"
    return (
        f"the sample has no CNN. Specimens with images and a measured Ms^σ: {measured_specimens} ({advice})."
    )
