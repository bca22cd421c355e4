"""One image file in, one SemImage out."""

from pathlib import Path

import numpy as np
from PIL import Image

from phasewatch.io.sem.data_bar import find_bar_rows, find_empty_rows, find_text_rows
from phasewatch.io.sem.pixels import SOFTWARE_TAG, decode
from phasewatch.io.sem.screening import why_a_map, why_unusable
from phasewatch.io.sem.sem_image import SemImage, sidecar_paths
from phasewatch.io.sem.vendors import Description, as_text, describe

_SIDECAR_BYTES = 100_000
_PLAUSIBLE_UM_PER_PX = (1e-5, 1e4)


def read_sem_image(path: Path) -> SemImage:
    """Refuses only what cannot be decoded. An image that is of no use comes back with the reason."""
    pixels, tags = decode(path)
    grey = pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))
    rows, columns = grey.shape
    described = describe(tags, _sidecar_text(path), rows, columns)
    warnings = []
    if described.columns not in (None, columns):
        warnings.append(
            f"The image is {columns} pixels wide, but its metadata are for {described.columns:.0f}. "
            "It was resized or cropped, so their scale is not used."
        )
        described = Description(described.vendor, chamber_camera=described.chamber_camera)

    if described.bar_rows and 0 < described.bar_rows < rows / 2:
        bar_rows = int(described.bar_rows)
    else:
        bar_rows = find_bar_rows(grey) or find_empty_rows(grey)
    if described.text_on_image and not bar_rows:
        bar_rows = find_text_rows(grey)
    pixels, grey = pixels[: rows - bar_rows], np.ascontiguousarray(grey[: rows - bar_rows])

    reason = "it is from the chamber camera" if described.chamber_camera else why_unusable(pixels, grey)
    if not reason and not described.vendor:
        reason = why_a_map(path.stem, as_text(tags.get(SOFTWARE_TAG)), grey)
    unusable_reason = reason and f"The image is not used, because {reason}."
    um_per_px = described.um_per_px
    if um_per_px and not _PLAUSIBLE_UM_PER_PX[0] < um_per_px < _PLAUSIBLE_UM_PER_PX[1]:
        um_per_px = None
    if unusable_reason:
        warnings.append(unusable_reason)
    elif um_per_px is None:
        warnings.append("The image states no scale, so only um_per_px in the sample sheet can give one.")
    return SemImage(grey, um_per_px, bar_rows, unusable_reason, described.vendor, tuple(warnings))


def _sidecar_text(image: Path) -> str:
    texts = []
    for path in sidecar_paths(image):
        if path.is_file():
            with path.open("rb") as file:
                texts.append(as_text(file.read(_SIDECAR_BYTES)))
    return "\n".join(texts)
