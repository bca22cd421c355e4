"""The ways to colour a map. Pictures and the terminal both paint through here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.labelling import Labelling
from phasewatch.grains.measurement import Measurement, kam_map_deg
from phasewatch.io.ebsd.ebsd_map import ABSENT
from phasewatch.rendering.colours import (
    CONSTITUENT_COLOURS,
    GREY_RAMP,
    HEAT_RAMP,
    NO_VALUE,
    Rgb,
    along_ramp,
    rgb,
)
from phasewatch.rendering.ipf import direction_colours, surface_normals
from phasewatch.rendering.map_geometry import Indices, MapGeometry

Layer = Literal["constituents", "quality", "orientation", "KAM", "confidence"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
BOUNDARY_SHADE = 0.55
LEAST_PIXELS_FOR_BOUNDARIES = 60
"""In the mean grain. Outlines around smaller ones would hide their colour."""


@dataclass(frozen=True)
class Scale:
    """What the two ends of a ramp stand for."""

    ramp: tuple[str, ...]
    low: float
    high: float
    unit: str = ""

    @property
    def ends(self) -> list[str]:
        """To three digits, with the unit."""
        return [f"{float(f'{end:.3g}'):g}{self.unit}" for end in (self.low, self.high)]


class MapPainter:
    def __init__(self, measurement: Measurement, labelling: Labelling) -> None:
        self.measurement, self.labelling = measurement, labelling
        self.scan, self.grains = measurement.scan, measurement.grains
        self.grid = MapGeometry.of(self.scan)

    def paint(self, layer: Layer, rows: Indices, columns: Indices) -> Rgb:
        """The colours of these points. Those that were never measured have no meaningful colour."""
        if layer == "orientation":
            return self._orientation(rows, columns)
        regions = self.grains.grain_map[rows, columns]
        if layer == "constituents":
            return rgb(*CONSTITUENT_COLOURS.values())[self.labelling.label][regions]
        scale = self.scale(layer)
        if scale is None:
            return np.full((*regions.shape, 3), rgb(NO_VALUE))
        if layer == "confidence":
            values = 100 * self.labelling.confidence[regions]
        else:
            values = (self.kam_deg if layer == "KAM" else np.asarray(self.scan.quality))[rows, columns]
        return along_ramp(scale.ramp, (values - scale.low) / (scale.high - scale.low))

    def picture(self, layer: Layer, rows: Indices, columns: Indices, pixel_um: float) -> NDArray[np.uint8]:
        """RGBA for a raster: clear where nothing was measured, and with grain outlines where they fit."""
        colours = self.paint(layer, rows, columns)
        mean_grain_pixels = self.grains.points.mean() * self.scan.point_area_um2 / pixel_um**2
        if layer not in ("quality", "KAM") and mean_grain_pixels >= LEAST_PIXELS_FOR_BOUNDARIES:
            regions = self.grains.grain_map[rows, columns]
            edge = np.zeros(regions.shape, bool)
            edge[:, 1:] = regions[:, 1:] != regions[:, :-1]
            edge[1:] |= regions[1:] != regions[:-1]
            colours[edge] = colours[edge] * BOUNDARY_SHADE
        return np.dstack([colours, (self.scan.phase[rows, columns] != ABSENT) * np.uint8(255)])

    def scale(self, layer: Layer) -> Scale | None:
        """None for a layer without a ramp, or with nothing to show."""
        if layer == "confidence":
            return Scale(HEAT_RAMP, 25, 100, " %")
        if layer == "KAM":
            return Scale(HEAT_RAMP, 0, min(3.0, self.measurement.settings.grain_angle_deg), "°")
        return self._quality_scale if layer == "quality" else None

    def prepare(self) -> None:
        """Work out now what would otherwise slow the first painting of a layer."""
        _ = self.kam_deg, self._quality_scale

    @cached_property
    def kam_deg(self) -> NDArray[np.float32]:
        return kam_map_deg(self.scan, self.measurement.settings)

    @cached_property
    def _quality_scale(self) -> Scale | None:
        if self.scan.quality is None:
            return None
        measured = self.scan.quality[self.scan.phase != ABSENT]
        low, high = np.percentile(measured[:: 1 + measured.size // 100_000], (0.5, 99.5))
        return Scale(GREY_RAMP, float(low), float(high)) if high > low else None

    def _orientation(self, rows: Indices, columns: Indices) -> Rgb:
        phase = self.scan.phase[rows, columns]
        colours = np.full((*phase.shape, 3), rgb(NO_VALUE))
        for number, declared in enumerate(self.scan.phases, 1):
            own = phase == number
            normals = surface_normals(self.scan.euler_rad[rows[own], columns[own]])
            colours[own] = direction_colours(normals, declared.laue)
        return colours
