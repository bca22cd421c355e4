"""A stored map or micrograph, loaded and ready to be drawn in the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich.text import Text

from edge.constituents.labelling import percent_by_constituent
from edge.constituents.names import CONSTITUENTS
from edge.dashboard.marks import FAINT, named, plain, without_colour
from edge.grains.grains import NO_GRAIN
from edge.ms_sigma.second_phase import overlay, segment
from edge.reports.colours import along_ramp
from edge.reports.grain_table import central_points, doubtful_grains
from edge.reports.grid import Grid, Indices
from edge.reports.layers import LAYERS, MapPainter
from edge.reports.wording import percent_text, second_phase_text
from edge.samples.corrections import corrected_grains
from edge.samples.field import Field
from edge.samples.image import Image
from edge.samples.loading import load_analysis
from edge.store.pictures import load_picture
from edge.store.store import Store

# Without colour, characters of different weight keep neighbouring areas apart.
MAP_SIGNS = dict(zip(CONSTITUENTS, ".bpMao?", strict=True))
SHADES = " .:-=+*#%@"
LUMA = (0.3, 0.59, 0.11)


@dataclass(frozen=True)
class Doubt:
    grain: int
    row: int
    column: int
    area_um2: float


class Viewing:
    """The layers of one scan."""

    grid: Grid
    layers: Sequence[str]
    um_per_unit: float | None

    def paint(self, layer: str, rows: Indices, columns: Indices, pixel: float) -> NDArray[np.uint8]:
        """RGBA for a raster whose pixels have this size."""
        raise NotImplementedError

    def legend(self, layer: str) -> list[Text]:
        raise NotImplementedError

    def prepare(self) -> None:
        """Work out what the other layers need, while the user looks at the first."""

    def write(self, layer: str, rows: Indices, columns: Indices) -> NDArray[np.str_]:
        """A character for each point."""
        pixels = self.paint(layer, rows, columns, np.inf)
        return _shades(pixels[..., :3] * (pixels[..., 3:] > 0))

    def grain_at(self, rows: Indices, columns: Indices) -> NDArray[np.int32]:
        return np.full(np.shape(rows), NO_GRAIN, np.int32)

    def describe(self, row: int, column: int) -> Text:
        return Text()

    def label_at(self, row: int, column: int) -> str | None:
        return None

    def doubts(self) -> Iterator[Doubt]:
        return iter(())


class MapViewing(Viewing):
    layers, um_per_unit = LAYERS, 1.0

    def __init__(self, store: Store, field: Field) -> None:
        analysis = load_analysis(store, field)
        self._painter = MapPainter(analysis.measurement, analysis.labelling)
        self.grid, self._grains, self._labelling = (
            self._painter.grid,
            self._painter.grains,
            analysis.labelling,
        )
        self._corrected = corrected_grains(store, field)
        self._centres = central_points(self._grains)

    def prepare(self) -> None:
        self._painter.prepare()

    def paint(self, layer: str, rows: Indices, columns: Indices, pixel: float) -> NDArray[np.uint8]:
        return self._painter.picture(LAYERS[LAYERS.index(layer)], rows, columns, pixel)

    def write(self, layer: str, rows: Indices, columns: Indices) -> NDArray[np.str_]:
        if layer != "constituents":
            return super().write(layer, rows, columns)
        grains = self.grain_at(rows, columns)
        return np.where(
            grains == NO_GRAIN, " ", np.array([*MAP_SIGNS.values()])[self._labelling.label[grains]]
        )

    def legend(self, layer: str) -> list[Text]:
        if layer == "constituents":
            percent = percent_by_constituent(self._labelling.label, self._grains.points)
            present = [name for name in CONSTITUENTS if percent[name]]
            return [
                named(name, MAP_SIGNS) + f"{percent_text(percent[name]):>{17 - len(name)}} %"
                for name in present
            ]
        if layer == "orientation":
            corners = (("#ff4040", "001"), ("#40ff40", "101"), ("#5060ff", "111"))
            key = Text("  ").join(Text.assemble(("■ ", colour), direction) for colour, direction in corners)
            return [Text("Inverse pole figure, Z"), key, Text("(cubic); black: not indexed", FAINT)]
        if (scale := self._painter.scale(LAYERS[LAYERS.index(layer)])) is None:
            return [Text("The file has no pattern quality.")]
        colours = along_ramp(scale.ramp, np.linspace(0, 1, 24))
        bar = Text.assemble(*(("█", f"#{colour.tobytes().hex()}") for colour in colours))
        low, high = scale.ends
        return [
            Text("".join(_shades(colours))) if without_colour() else bar,
            Text(low + high.rjust(24 - len(low))),
        ]

    def grain_at(self, rows: Indices, columns: Indices) -> NDArray[np.int32]:
        return self._grains.grain_map[rows, columns]

    def label_at(self, row: int, column: int) -> str | None:
        grain = self._grains.grain_map[row, column]
        return None if grain == NO_GRAIN else CONSTITUENTS[self._labelling.label[grain]]

    def describe(self, row: int, column: int) -> Text:
        if (name := self.label_at(row, column)) is None:
            return Text("not measured", FAINT)
        grain = int(self._grains.grain_map[row, column])
        sure = (
            "corrected"
            if grain in self._corrected
            else f"{100 * self._labelling.confidence[grain]:.0f} % sure"
        )
        return Text.assemble(
            named(name, MAP_SIGNS), f", {sure}", (f" · grain {grain}, {self._area(grain):,.1f} µm²", FAINT)
        )

    def doubts(self) -> Iterator[Doubt]:
        for grain in doubtful_grains(self._grains, self._labelling).tolist():
            yield Doubt(grain, int(self._centres[0][grain]), int(self._centres[1][grain]), self._area(grain))

    def _area(self, grain: int) -> float:
        return float(self._grains.points[grain]) * self._painter.scan.point_area_um2


class PictureViewing(Viewing):
    def __init__(self, store: Store, image: Image, um_per_px: float | None) -> None:
        micrograph = load_picture(store, image.id)
        self.grid, self.um_per_unit = Grid(*micrograph.pixels.shape), micrograph.um_per_px or um_per_px
        self._second_phase = segment(micrograph, um_per_px)
        self._pixels = {"image": np.dstack([micrograph.pixels] * 3)}
        if self._second_phase:
            self._pixels["second phase"] = overlay(micrograph, self._second_phase.mask)
        self.layers = list(self._pixels)

    def paint(self, layer: str, rows: Indices, columns: Indices, pixel: float) -> NDArray[np.uint8]:
        return np.dstack([self._pixels[layer][rows, columns], np.full(rows.shape, 255, np.uint8)])

    def legend(self, layer: str) -> list[Text]:
        if self._second_phase is None:
            return []
        figures = self._second_phase.figures
        use = "To use them for Ms^σ, press e and enter austenite_percent and grain_um."
        return [Text(second_phase_text(figures), "bold"), *map(plain, figures.warnings), Text(use, FAINT)]


def open_scan(store: Store, scan: Field | Image, um_per_px: float | None) -> Viewing:
    return MapViewing(store, scan) if isinstance(scan, Field) else PictureViewing(store, scan, um_per_px)


def _shades(colours: NDArray[np.uint8]) -> NDArray[np.str_]:
    return np.array([*SHADES])[(colours @ LUMA * len(SHADES) / 256).astype(int)]
