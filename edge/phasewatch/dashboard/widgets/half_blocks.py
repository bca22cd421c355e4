"""Drawing pixels as characters, two to a cell, where the terminal has no graphics."""

from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

BACKGROUND = (16, 20, 30)
_CURSOR = Strip([Segment("+", Style(color="#ffffff", bgcolor="#000000", bold=True, reverse=True))])


def half_block_lines(pixels: NDArray[np.uint8]) -> list[Strip]:
    """Draw (2 x lines, columns, 3) colours."""
    # Five bits a channel look the same, and need far fewer distinct styles.
    channels = (pixels & 0xF8 | 4).astype(np.int64)
    colours = channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2]
    return [_line(line.tobytes()) for line in colours[::2] << 24 | colours[1::2]]


def with_cursor(line: Strip, column: int) -> Strip:
    return Strip.join([line.crop(0, column), _CURSOR, line.crop(column + 1)])


@lru_cache(maxsize=512)
def _line(cells: bytes) -> Strip:
    pairs = np.frombuffer(cells, np.int64).tolist()
    return Strip([Segment("▀" * len(list(run)), _style(pair)) for pair, run in groupby(pairs)], len(pairs))


@lru_cache(maxsize=1 << 15)
def _style(pair: int) -> Style:
    return Style.from_color(_colour(pair >> 24), _colour(pair & 0xFFFFFF))


@lru_cache(maxsize=1 << 15)
def _colour(packed: int) -> Color:
    return Color.from_rgb(*packed.to_bytes(3))
