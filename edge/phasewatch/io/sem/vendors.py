"""What each maker's tags and sidecars say about an image."""

import math
import re
from dataclasses import dataclass
from typing import Any

from phasewatch.io.sem.pixels import Tags
from phasewatch.io.text import number_in, text_of

_DESCRIPTION, _X_RESOLUTION, _Y_RESOLUTION, _RESOLUTION_UNIT = 270, 282, 283, 296
ZEISS_TAG, FEI_TAG, _PHENOM, _HITACHI, _TESCAN = 34118, 34682, 34683, 40092, 50431
_UM_PER_UNIT = {"pm": 1e-6, "nm": 1e-3, "um": 1.0, "µm": 1.0, "μm": 1.0, "mm": 1e3, "m": 1e6}
_CHAMBER_CAMERA = re.compile(r"nav-?cam|ccd|irbeam|chamber|usb ?tv|^tv\b", re.IGNORECASE)


@dataclass(frozen=True)
class Description:
    vendor: str = ""
    um_per_px: float | None = None
    columns: float | None = None
    """The width to which um_per_px belongs, where it is stated."""
    bar_rows: float | None = None
    """Rows added below the image. A bar drawn over it has to be found in the pixels."""
    text_on_image: bool = False
    chamber_camera: bool = False
    pixel_height_um: float | None = None
    """Where it is stated apart from um_per_px, which is then the width."""


def metadata_text(tags: Tags, sidecar: str) -> str:
    """Join the sidecars' text and that of the tags in which makers keep theirs."""
    return "\n".join([sidecar, *(as_text(tags.get(code)) for code in (_TESCAN, _HITACHI, _PHENOM))])


def describe(tags: Tags, text: str, rows: int, columns: int) -> Description:
    """Find the maker, the scale and the data bar of an image of this size. text is from metadata_text."""
    if isinstance(tags.get(ZEISS_TAG), dict):
        return _zeiss(tags[ZEISS_TAG], columns)
    if isinstance(tags.get(FEI_TAG), dict):
        return _fei(tags[FEI_TAG], rows, columns)
    if "PixelSizeX" in text:
        return _tescan(text)
    if "$CM_" in text or "SM_MICRON" in text:
        return _jeol(text, tags, rows, columns)
    if "[SemImageFile]" in text or "DataDisplayCombine" in text:
        return _hitachi(text)
    if "<pixelWidth" in text:
        return _phenom(text)
    return _imagej(tags)


def as_text(value: Any) -> str:
    """Give a tag's or a sidecar's keys and numbers as text, without the zeros that pad them."""
    return (text_of(value) if isinstance(value, bytes) else str(value or "")).replace("\0", "")


def _zeiss(entries: dict[str, Any], columns: int) -> Description:
    def length_um(key: str) -> float | None:
        entry = entries.get(key, ())
        return _positive(entry[1], _UM_PER_UNIT.get(entry[2], 0)) if len(entry) == 3 else None

    return Description(
        "Zeiss",
        # ap_pixel_size is that of a 1024-column frame, whatever was saved.
        length_um("ap_image_pixel_size")
        or _positive(length_um("ap_pixel_size"), 1024 / columns)
        or _positive(length_um("ap_width"), 1 / columns),
        chamber_camera=bool(_CHAMBER_CAMERA.search(str(entries.get("dp_detector_channel", ("",))[-1]))),
    )


def _fei(sections: dict[str, Any], rows: int, columns: int) -> Description:
    def entry(section: str, key: str) -> Any:
        entries = sections.get(section)
        return entries.get(key) if isinstance(entries, dict) else None

    beam = str(entry("Beam", "Beam"))
    image_rows = _positive(entry("Image", "ResolutionY"))
    return Description(
        "FEI",
        _positive(entry("Scan", "PixelWidth"), 1e6) or _positive(entry(beam, "HFW"), 1e6 / columns),
        columns=_positive(entry("Image", "ResolutionX")),
        bar_rows=image_rows and rows - image_rows,  # DatabarHeight can be wrong or empty
        chamber_camera=bool(_CHAMBER_CAMERA.search(f"{beam} {entry('Detectors', 'Name')}")),
        pixel_height_um=_positive(entry("Scan", "PixelHeight"), 1e6),
    )


def _phenom(text: str) -> Description:
    unit = _UM_PER_UNIT.get(_field(text, r'<pixelWidth unit="(\w+)"'), 0)
    return Description(
        "FEI",
        _positive(_field(text, r"<pixelWidth[^>]{0,40}>([^<]+)"), unit),
        bar_rows=_positive(_field(text, r"<databarHeight>(\d+)")),
        pixel_height_um=_positive(_field(text, r"<pixelHeight[^>]{0,40}>([^<]+)"), unit),
    )


def _tescan(text: str) -> Description:
    return Description(
        "Tescan",
        _positive(_field(text, r"PixelSizeX=(\S+)"), 1e6),
        bar_rows=_positive(_field(text, r"ImageStripSize=(\d+)")),
        pixel_height_um=_positive(_field(text, r"PixelSizeY=(\S+)"), 1e6),
    )


def _hitachi(text: str) -> Description:
    return Description(
        "Hitachi",
        _positive(_field(text, r"PixelSize=(\S+)"), 1e-3),
        columns=_positive(_field(text, r"DataSize=(\d+)")),
        text_on_image=_field(text, r"DataDisplayCombine=(\d)") == "1",
    )


def _jeol(text: str, tags: Tags, rows: int, columns: int) -> Description:
    bar_px = _positive(_field(text, r"SM_MICRON_BAR\s+(\S+)"))
    unit = _field(text, r"SM_MICRON_MARKER\s+[\d.]+ ?(\S+)")
    # The micro sign comes in several encodings.
    marker_um = _positive(_field(text, r"SM_MICRON_MARKER\s+([\d.]+)"), _UM_PER_UNIT.get(unit, 1.0))
    magnification = _positive(_field(text, r"CM_MAG\s+(\S+)"))
    dots = _resolution(tags)
    photo_um = dots and {2: 25400, 3: 10000}.get(tags.get(_RESOLUTION_UNIT, 2), 0) / dots
    if bar_px and marker_um:
        # The bar is rounded to whole pixels. The magnification is exact once the photo's width is known.
        exact = (size / magnification for size in (photo_um, 120_000 / columns) if size and magnification)
        um_per_px = next((um for um in exact if abs(marker_um / um - bar_px) <= 1), marker_um / bar_px)
    else:
        is_photo_size = photo_um and 100_000 < photo_um * columns < 140_000  # and not a screen's 96 dpi
        um_per_px = photo_um / magnification if photo_um and is_photo_size and magnification else 0
    image_rows = _positive(_field(text, r"CM_(?:FULL|IMAGE)_SIZE\s+\d+\s+(\d+)"))
    return Description(
        "JEOL",
        _positive(um_per_px),
        columns=_positive(_field(text, r"CM_(?:FULL|IMAGE)_SIZE\s+(\d+)")),
        bar_rows=image_rows and rows - image_rows,
    )


def _imagej(tags: Tags) -> Description:
    """Only a calibration in microscope units counts: resolution tags alone describe a print."""
    unit = _field(as_text(tags.get(_DESCRIPTION)), r"(?s)^ImageJ=.*\nunit=(\S+)")
    um = {"micron": 1.0, "microns": 1.0, "um": 1.0, "µm": 1.0, "\\u00B5m": 1.0, "nm": 1e-3}.get(unit)
    width_um, height_um = (
        _positive(um, 1 / dots) if dots else None
        for dots in (_resolution(tags), _resolution(tags, _Y_RESOLUTION))
    )
    return Description(um_per_px=width_um, pixel_height_um=height_um)


def _resolution(tags: Tags, code: int = _X_RESOLUTION) -> float | None:
    match tags.get(code):
        case (int(dots), int(length)) if length:
            return _positive(dots / length)
    return None


def _field(text: str, pattern: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""


def _positive(value: Any, factor: float = 1.0) -> float | None:
    number = (number_in(str(value)) or 0) * factor
    return number if 0 < number < math.inf else None
