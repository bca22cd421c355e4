"""Splitting an etched SEM image into matrix and second phase by grey level, for the user to confirm."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from phasewatch.io.sem.sem_image import SemImage

_DISTINCT_SHARE = 0.72
"""Of the variance that two levels must explain. Cutting one bell curve in half explains 0.64."""
_LEAST_AREA = 0.005
_FINEST_RESOLVED_PX = 5
_TINT = np.array([255, 120, 0])


class SecondPhaseFigures(msgspec.Struct, frozen=True, kw_only=True):
    area_percent: float
    island_px: float
    """Mean intercept along rows and columns."""
    island_um: float | None
    appears: Literal["bright", "dark"]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class SecondPhase:
    mask: NDArray[np.bool_]
    figures: SecondPhaseFigures


def segment(image: SemImage, um_per_px: float | None = None) -> SecondPhase | None:
    """None for an image that is not used. um_per_px serves where the image has no scale of its own."""
    if image.unusable_reason:
        return None
    levels = _without_shading(_denoised(image.pixels))
    if _sample(levels).std() < 0.5:
        return None
    threshold, explained = _threshold(_sample(levels))
    bright = np.asarray(Image.fromarray(levels > threshold).convert("L").filter(ImageFilter.BoxBlur(1))) > 127
    # Nital leaves austenite, martensite and carbide standing, and so bright. Dark wins only as clear islands.
    is_dark = bright.mean() > 0.5 and _islands_less_holes(bright) < 0
    mask = ~bright if is_dark else bright
    area = np.count_nonzero(mask)
    crossings = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    if not crossings:
        return None
    island_px, area_percent = float(4 * area / crossings), float(100 * area / mask.size)
    warnings = []
    if explained < _DISTINCT_SHARE:
        warnings.append(
            "The grey levels do not fall into two clear groups. Check the overlay before using this."
        )
    if island_px < _FINEST_RESOLVED_PX:
        warnings.append("The islands are only a few pixels wide. Use a higher magnification.")
    if is_dark:
        warnings.append(f"The dark islands were measured. The bright matrix is {100 - area_percent:.0f} %.")
    scale = image.um_per_px or um_per_px
    figures = SecondPhaseFigures(
        area_percent=round(area_percent, 1),
        island_px=round(island_px, 1),
        island_um=float(f"{island_px * scale:.3g}") if scale else None,
        appears="dark" if is_dark else "bright",
        warnings=tuple(warnings),
    )
    return SecondPhase(mask, figures)


def overlay(image: SemImage, mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """(rows, columns, 3): the image with the second phase tinted orange."""
    greys = np.arange(256)[:, None].repeat(3, axis=1)
    colours = np.vstack([greys, 0.55 * greys + 0.45 * _TINT]).astype(np.uint8)
    return colours.take(image.pixels + mask * np.uint16(256), axis=0)


def _sample(levels: NDArray[np.generic]) -> NDArray[np.float32]:
    stride = max(1, int((levels.size / 40_000) ** 0.5))
    return levels[::stride, ::stride].astype(np.float32)


def _denoised(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    noise = 1.05 * np.median(np.abs(_sample(pixels[:, 1:]) - _sample(pixels[:, :-1])))
    radius = float(np.clip(2.2 * noise / (_sample(pixels).std() + 1e-6), 0.6, 2.0))
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(radius)), np.float32)


def _without_shading(levels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Subtract a quadratic fitted to what the two phases leave unexplained, so that large islands survive."""
    sample = _sample(levels)

    def powers(size: int) -> NDArray[np.float32]:
        return np.vander(np.linspace(-1, 1, size, dtype=np.float32), 3, increasing=True).astype(np.float32)

    orders = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)]).T
    terms = (powers(len(sample))[:, None, orders[0]] * powers(sample.shape[1])[None, :, orders[1]]).reshape(
        -1, 6
    )
    sample, phase = sample.ravel(), np.zeros(sample.size, np.float32)
    for _ in range(3):
        design = np.column_stack([terms, phase])
        fitted = np.linalg.lstsq((design.T @ design).astype(float), design.T @ sample, rcond=None)[0]
        flat = sample - terms[:, 1:] @ fitted[1:6]
        phase = (flat > _threshold(flat)[0]).astype(np.float32)
    surface = np.zeros((3, 3), np.float32)
    surface[orders[0, 1:], orders[1, 1:]] = fitted[1:6]
    return levels - powers(len(levels)) @ surface @ powers(levels.shape[1]).T


def _threshold(levels: NDArray[np.floating]) -> tuple[float, float]:
    """Otsu's threshold, and the share of the variance that it explains."""
    low, high = np.quantile(levels, [_LEAST_AREA / 2, 1 - _LEAST_AREA / 2])
    span = (
        low - 0.5,
        max(high + 0.5, low + 100),
    )  # finer bins would show the gaps between grey levels as valleys
    counts, edges = np.histogram(np.clip(levels, low, high), 256, span)
    shares, centres = counts / counts.sum(), (edges[1:] + edges[:-1]) / 2
    mean = shares @ centres
    below = np.cumsum(shares)[:-1].clip(1e-9, 1 - 1e-9)
    moment = np.cumsum(shares * (centres - mean))[:-1]
    explained = (moment**2 / (below * (1 - below)) / (shares @ (centres - mean) ** 2 + 1e-9)).clip(
        0, 1 - 1e-9
    )
    lower, upper = mean + moment / below, mean - moment / (1 - below)
    best = int(np.argmax(explained))
    if explained[best] < _DISTINCT_SHARE:
        # Otsu halves a noisy matrix when the second phase is scarce. Look for a valley further out.
        smooth = np.convolve(shares, np.hanning(15), "same")[:-1]
        peaks = np.minimum(np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1])
        is_midway = np.abs((lower + upper) / 2 - edges[1:-1]) < edges[1] - edges[0]
        valleys = np.flatnonzero(is_midway & (smooth < peaks / 2) & (np.abs(below - 0.5) < 0.5 - _LEAST_AREA))
        if len(valleys):
            return float(edges[1 + valleys[np.argmax(explained[valleys])]]), _DISTINCT_SHARE
    return float(lower[best] + upper[best]) / 2, float(explained[best])


def _islands_less_holes(mask: NDArray[np.bool_]) -> int:
    """Euler's number: convex corners less concave ones, over four."""
    cells = mask.view(np.uint8)
    corners = cells[1:, 1:] + cells[1:, :-1] + cells[:-1, 1:] + cells[:-1, :-1]
    return int(np.count_nonzero(corners == 1) - np.count_nonzero(corners == 3)) // 4
