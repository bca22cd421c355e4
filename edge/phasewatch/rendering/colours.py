"""The colours of every picture, plot and page, and the letters that stand in for them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phasewatch.constituents.names import Constituent, LegendEntry

Rgb = NDArray[np.uint8]

CONSTITUENT_COLOURS = {each.key: each.colour for each in Constituent}
CONSTITUENT_LETTERS = {each.key: each.letter for each in Constituent}
NO_VALUE = "#000000"
INK, PAPER = "#1c2330", "#ffffff"

# Both ramps grow steadily lighter, so they survive printing in grey.
GREY_RAMP = ("#000000", "#ffffff")
HEAT_RAMP = ("#2d1160", "#355f9d", "#20a088", "#86d549", "#fdf06a")


def rgb(*colours: str) -> Rgb:
    """Turn "#rrggbb" texts into a (colours, 3) array."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def along_ramp(ramp: tuple[str, ...], shares: ArrayLike) -> Rgb:
    """Give the colours of shares from 0 to 1, clipped at both ends; NO_VALUE for NaN."""
    levels, stops = np.linspace(0, 1, 256), np.linspace(0, 1, len(ramp))
    table = np.stack([np.interp(levels, stops, channel) for channel in rgb(*ramp).T], axis=1).round()
    table = np.concatenate([table.astype(np.uint8), rgb(NO_VALUE)])
    level = np.fmin(np.clip(shares, 0, 1) * 255 + 0.5, 256)  # fmin turns NaN into 256
    return table.take(level.astype(np.intp), axis=0)


def code_colours(legend: Mapping[int, LegendEntry]) -> Rgb:
    """Give the (256, 3) colour of each code of a labelling. Unused codes are black."""
    table = np.zeros((256, 3), np.uint8)
    table[list(legend)] = rgb(*(entry.colour for entry in legend.values()))
    return table
