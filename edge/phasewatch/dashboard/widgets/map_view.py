"""A map or micrograph in half-block characters, with zoom and a cursor."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from phasewatch.dashboard.viewing import Viewing
from phasewatch.grains.grains import NO_GRAIN
from phasewatch.rendering.map_geometry import MapGeometry

BACKGROUND = (16, 20, 30)
MOST_PIXELS_A_POINT = 4


class MapView(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(f"{held}{key}", f"move({right * cells}, {down * cells})", f"{key.title()}", show=False)
            for key, right, down in (("left", -1, 0), ("right", 1, 0), ("up", 0, -1), ("down", 0, 1))
            for held, cells in (("", 1), ("shift+", 8))
        ),
    ]

    class Moved(Message):
        """The cursor or the scale has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.grid: MapGeometry | None = None
        self.zoom = 1.0
        self._place = self._centre = (0.0, 0.0)
        self._lines: list[Strip] = []

    def show(self, viewing: Viewing, layer: str) -> None:
        grid = viewing.grid
        if grid != self.grid:
            self.zoom, self._place = 1.0, (grid.width / 2, grid.height / 2)
        self.grid, self._viewing, self._map_layer = grid, viewing, layer
        self._draw()

    def blank(self) -> None:
        self.grid, self._lines = None, []
        self.refresh()

    @property
    def point(self) -> tuple[int, int]:
        """The row and column under the cursor."""
        row, column = self.grid.nearest(*self._place) if self.grid else (0, 0)
        return int(row), int(column)

    @property
    def pixel(self) -> float:
        """A character's width, and half its height, in the grid's unit."""
        grid, (width, height) = self.grid or MapGeometry(1, 1), self.size
        return max(grid.width / max(width, 1), grid.height / max(2 * height, 1)) / self.zoom

    def go_to(self, row: int, column: int, across: float) -> None:
        """Put the cursor on a point, with a feature of this size filling about a quarter of the view."""
        if self.grid:
            x, y = self.grid.centre(row, column)
            self._place = float(x), float(y)
            self.action_zoom(self.pixel * min(self.size.width, 2 * self.size.height) / (4 * across))

    def action_zoom(self, factor: float) -> None:
        if self.grid:
            most = self.pixel * MOST_PIXELS_A_POINT / self.grid.step_x
            self.zoom, self._centre = max(1.0, self.zoom * min(factor, most)), self._place
            self._draw()

    def action_move(self, right: int, down: int) -> None:
        if self.grid:
            x = self._place[0] + right * max(self.pixel, self.grid.step_x)
            y = self._place[1] + down * max(self.pixel, self.grid.step_y)
            self._place = min(max(x, 0), self.grid.width), min(max(y, 0), self.grid.height)
            column, line = self._cursor_cell(self.grid)
            if not (0 < column < self.size.width - 1 and 0 < line < self.size.height - 1):
                self._centre = self._place
            self._draw()

    def on_click(self, event: events.Click) -> None:
        if self.grid:
            left, top = self._corner(self.grid)
            self._place = left + (event.x + 0.5) * self.pixel, top + (2 * event.y + 1) * self.pixel
            self.action_move(0, 0)

    def on_resize(self) -> None:
        self._draw()

    def get_line_filters(self) -> Sequence[LineFilter]:
        """True colours need no translating, and a map has thousands of them."""
        return super().get_line_filters() if self.app.no_color else ()

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Strip([])
        return line.extend_cell_length(self.size.width, self.rich_style)

    def _corner(self, grid: MapGeometry) -> tuple[float, float]:
        seen = self.size.width * self.pixel, 2 * self.size.height * self.pixel
        left, top = (
            max(0.0, min(centre - part / 2, whole - part))
            for centre, part, whole in zip(self._centre, seen, (grid.width, grid.height), strict=True)
        )
        return left, top

    def _cursor_cell(self, grid: MapGeometry) -> tuple[int, int]:
        left, top = self._corner(grid)
        return int((self._place[0] - left) // self.pixel), int((self._place[1] - top) // (2 * self.pixel))

    def _draw(self) -> None:
        if (grid := self.grid) is None or not self.size.area:
            return
        width = max(1, min(self.size.width, round(grid.width / self.pixel)))
        height = max(1, min(self.size.height, round(grid.height / self.pixel / 2)))
        rows, columns = grid.raster(*self._corner(grid), self.pixel, width, 2 * height)
        grain = self._viewing.grain_at(*grid.nearest(*self._place))
        in_hand = (self._viewing.grain_at(rows, columns) == grain) & (grain != NO_GRAIN)
        if self.app.no_color:
            characters = self._viewing.write(self._map_layer, rows[::2], columns[::2])
            self._lines = [self._characters(*line) for line in zip(characters, in_hand[::2], strict=True)]
        else:
            pixels = self._viewing.paint(self._map_layer, rows, columns, self.pixel)
            if self.zoom > 1:
                pixels[_around(in_hand)] = 255
            # Five bits a channel look the same, and need far fewer distinct styles.
            channels = np.where(pixels[..., 3:], pixels[..., :3] & 0xF8 | 4, BACKGROUND).astype(np.int64)
            colours = channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2]
            self._lines = [_half_blocks(line.tobytes()) for line in colours[::2] << 24 | colours[1::2]]
        column, line = np.clip(self._cursor_cell(grid), 0, (width - 1, height - 1)).tolist()
        cursor = Strip([Segment("+", Style(color="#ffffff", bgcolor="#000000", bold=True, reverse=True))])
        self._lines[line] = Strip.join(
            [self._lines[line].crop(0, column), cursor, self._lines[line].crop(column + 1)]
        )
        self.refresh()
        self.post_message(self.Moved())

    def _characters(self, characters: NDArray[np.str_], in_hand: NDArray[np.bool_]) -> Strip:
        runs = groupby(zip(characters.tolist(), in_hand.tolist(), strict=True))
        return Strip(
            Segment(sign * len(list(run)), self.rich_style + Style(reverse=own)) for (sign, own), run in runs
        )


def _around(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(inside, 1)
    return (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]) & ~inside


@lru_cache(maxsize=512)
def _half_blocks(cells: bytes) -> Strip:
    pairs = np.frombuffer(cells, np.int64).tolist()
    return Strip([Segment("▀" * len(list(run)), _style(pair)) for pair, run in groupby(pairs)], len(pairs))


@lru_cache(maxsize=1 << 15)
def _style(pair: int) -> Style:
    return Style.from_color(_colour(pair >> 24), _colour(pair & 0xFFFFFF))


@lru_cache(maxsize=1 << 15)
def _colour(packed: int) -> Color:
    return Color.from_rgb(*packed.to_bytes(3))
