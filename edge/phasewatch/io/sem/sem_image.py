"""The one picture type that the SEM reader returns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp")
"""In lower case."""


@dataclass(frozen=True)
class SemImage:
    pixels: NDArray[np.uint8]
    """(rows, columns) grey levels without the data bar. Deeper pictures are stretched to 8 bits."""
    um_per_px: float | None
    """None where neither the file nor a sidecar states it."""
    data_bar_rows: int = 0
    """Rows cut from the bottom."""
    unusable_reason: str | None = None
    """Why the picture must not move an estimate: it is blank, from the chamber camera, or a map."""
    vendor: str = ""
    warnings: tuple[str, ...] = ()


def sidecar_paths(picture: Path) -> list[Path]:
    """The files in which JEOL, Hitachi and Tescan may describe a picture. They need not exist."""
    tescan_stem = f"{picture.stem}-{picture.suffix[1:].lower()}"
    endings = (".txt", ".TXT", ".hdr", ".HDR")
    return [*(picture.with_suffix(ending) for ending in endings), picture.with_name(f"{tescan_stem}.hdr")]
