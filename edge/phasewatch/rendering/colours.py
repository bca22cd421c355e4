"""The colours of every picture, plot and page, and the letters that stand in for them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phasewatch.constituents.names import Constituent

Rgb = NDArray[np.uint8]

CONSTITUENT_COLOURS = {each.key: each.colour for each in Constituent}
CONSTITUENT_LETTERS = {each.key: each.letter for each in Constituent}
NO_VALUE = "#000000"

# Both ramps grow steadily lighter, so they survive printing in grey.
GREY_RAMP = ("#000000", "#ffffff")
HEAT_RAMP = ("#2d1160", "#355f9d", "#20a088", "#86d549", "#fdf06a")


def rgb(*colours: str) -> Rgb:
    """(colours, 3) from "#rrggbb"."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def along_ramp(ramp: tuple[str, ...], shares: ArrayLike) -> Rgb:
    """Colours for shares from 0 to 1, clipped at both ends; NO_VALUE for NaN."""
    levels, stops = np.linspace(0, 1, 256), np.linspace(0, 1, len(ramp))
    table = np.stack([np.interp(levels, stops, channel) for channel in rgb(*ramp).T], axis=1).round()
    table = np.concatenate([table.astype(np.uint8), rgb(NO_VALUE)])
    return table[np.nan_to_num(np.clip(shares, 0, 1) * 255, nan=256).round().astype(np.intp)]
