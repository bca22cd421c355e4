"""Maps and SEM images as pictures, with a scale bar and a legend underneath."""

from collections.abc import Callable
from functools import cache
from math import isqrt
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from phasewatch.io.sem.second_phase import SecondPhase, overlay
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.rendering.colours import CONSTITUENT_COLOURS, along_ramp
from phasewatch.rendering.ipf import cubic_key
from phasewatch.rendering.layers import Layer, MapPainter, Scale
from phasewatch.rendering.map_geometry import round_length
from phasewatch.rendering.wording import percent_text, second_phase_text

INK, PAPER = "#1c2330", "#ffffff"
SIZE_PX = 1200
TITLES = {"quality": "Pattern quality", "KAM": "KAM", "confidence": "Confidence"}


def map_picture(painter: MapPainter, layer: Layer, size_px: int | None = None) -> Image.Image:
    """The map, size_px along its longer side. By default no point is lost, and a small map is enlarged."""
    grid = painter.grid
    extent_um, step_um = max(grid.width, grid.height), min(grid.step_x, grid.step_y)
    if size_px is None:
        points = min(extent_um / step_um, 4 * max(grid.rows, grid.columns))
        pixel_um = extent_um / points / np.ceil(SIZE_PX / points)
    else:
        pixel_um = extent_um / size_px
    width, height = (max(1, round(side / pixel_um)) for side in (grid.width, grid.height))
    pixels = painter.picture(layer, *grid.raster(0, 0, pixel_um, width, height), pixel_um)

    captioned = _Captioned(Image.fromarray(pixels), pixel_um)
    if layer == "constituents":
        for name, percent in painter.labelling.tally(painter.grains.points).percent.items():
            if percent:
                captioned.swatch(CONSTITUENT_COLOURS[name], f"{name} {percent_text(percent)} %")
    elif layer == "orientation":
        captioned.orientation_key({phase.laue in ("m-3", "m-3m") for phase in painter.scan.phases})
    elif scale := painter.scale(layer):
        captioned.ramp(TITLES[layer], scale)
    else:
        captioned.words("The file has no pattern quality")
    return captioned.finish()


def second_phase_picture(
    image: SemImage, found: SecondPhase, um_per_px: float | None, size_px: int | None = None
) -> Image.Image:
    picture = Image.fromarray(overlay(image, found.mask)).convert("RGBA")
    if size_px:
        picture.thumbnail((size_px, size_px))
    captioned = _Captioned(picture, um_per_px and um_per_px * image.pixels.shape[1] / picture.width)
    captioned.words(second_phase_text(found.figures))
    return captioned.finish()


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size_px)


class _Captioned:
    """A picture, and legend items that flow beneath it in lines."""

    def __init__(self, picture: Image.Image, pixel_um: float | None) -> None:
        self.em = max(12, max(picture.size) // 60, isqrt(picture.width * picture.height) // 38)
        self.line = 2 * self.em
        width = max(picture.width, 30 * self.em)
        self.sheet = Image.new("RGB", (width, picture.height + 8 * self.line), PAPER)
        self.sheet.paste(picture, (0, 0), picture)
        self.draw = ImageDraw.Draw(self.sheet)
        self.x, self.y = self.em // 2, picture.height + self.line * 5 // 8
        if pixel_um:
            length_um = round_length(width * pixel_um / 5)
            self._item(round(length_um / pixel_um), self.em // 3, self._block(INK), f"{length_um:g} µm")
        else:
            self.words("no scale")

    def finish(self) -> Image.Image:
        return self.sheet.crop((0, 0, self.sheet.width, self.y + self.line * 5 // 8))

    def words(self, text: str) -> None:
        self._item(0, 0, lambda box: None, text)

    def swatch(self, colour: str, text: str) -> None:
        self._item(self.em, self.em, self._block(colour), text)

    def ramp(self, title: str, scale: Scale) -> None:
        bar = along_ramp(scale.ramp, np.tile(np.linspace(0, 1, 8 * self.em), (self.em, 1)))
        text = f"{title}, {' to '.join(scale.ends)}"
        self._item(8 * self.em, self.em, lambda box: self.sheet.paste(Image.fromarray(bar), box[:2]), text)

    def orientation_key(self, cubic: set[bool]) -> None:
        if True in cubic:
            key = Image.fromarray(cubic_key(self.line))
            self._item(*key.size, lambda box: self.sheet.paste(key, box[:2], key), "IPF Z")
            for colour, direction in (("#ff0000", "001"), ("#00ff00", "101"), ("#0000ff", "111")):
                self.swatch(colour, direction)
        if False in cubic:
            self.swatch("#ff0000", "c axis along Z, where not cubic")
        self.swatch("#000000", "not indexed")

    def _block(self, colour: str) -> Callable[[tuple[int, int, int, int]], None]:
        return lambda box: self.sheet.paste(colour, box)

    def _item(
        self, width: int, height: int, mark: Callable[[tuple[int, int, int, int]], None], text: str
    ) -> None:
        indent = width + self.em // 2 if width else 0
        length = indent + round(_font(self.em).getlength(text))
        if self.x + length > self.sheet.width:
            self.x, self.y = self.em // 2, self.y + self.line * 3 // 4
        top = self.y - height // 2
        mark((self.x, top, self.x + width, top + height))
        self.draw.text((self.x + indent, self.y), text, INK, _font(self.em), anchor="lm")
        self.x += length + self.em * 3 // 2
