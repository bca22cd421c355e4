"""Formatting millions of rows of fixed-point numbers, a digit position at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_BLOCK_POINTS = 1 << 15
_DROPPED = 0
_MOST_UNITS = 1e18
"""Of the last decimal. Only junk in a channel is larger, and it must still fit an integer."""


class NumberColumn(NamedTuple):
    values: NDArray[Any]
    """Anything that broadcasts to the map's shape."""
    decimals: int = 0
    width: int = 0
    """Shorter numbers are padded with blanks on the left."""


def format_rows(columns: list[NumberColumn], kept: NDArray[np.bool_], separator: str) -> Iterator[bytes]:
    """Give a line, ended as on Windows, for each kept cell of the map. They come in blocks."""
    block_rows = max(1, _BLOCK_POINTS // kept.shape[1])
    for start in range(0, len(kept), block_rows):
        rows = slice(start, start + block_rows)
        characters: list[Any] = []
        for values, decimals, width in columns:
            characters += _characters(np.broadcast_to(values, kept.shape)[rows][kept[rows]], decimals, width)
            characters.append(ord(separator))
        characters[-1:] = b"\r\n"
        table = np.empty((len(characters), np.count_nonzero(kept[rows])), np.uint8)
        for position, character in zip(table, characters, strict=True):
            position[:] = character
        yield table.T.tobytes().translate(None, bytes([_DROPPED]))


def _characters(values: NDArray[Any], decimals: int, width: int) -> list[Any]:
    rest = np.rint(np.fmin(np.abs(values.astype(np.float64)) * 10**decimals, _MOST_UNITS)).astype(np.int64)
    needs_sign = (values < 0) & (rest > 0)
    backwards: list[Any] = []
    while len(backwards) <= decimals + 1 or len(backwards) < width or rest.any() or needs_sign.any():
        if decimals and len(backwards) == decimals:
            backwards.append(ord("."))
        higher = rest // 10
        character = (rest - higher * 10).astype(np.uint8) + ord("0")
        if len(backwards) > decimals + bool(decimals):
            spent = rest == 0
            character[spent] = ord(" ") if len(backwards) < width else _DROPPED
            character[spent & needs_sign] = ord("-")
            needs_sign &= ~spent
        backwards.append(character)
        rest = higher
    return backwards[::-1]
