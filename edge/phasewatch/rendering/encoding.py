"""Pictures as the bytes of a file, marked as ours so that none is read as an SEM image."""

import base64
import io
import struct
from typing import TYPE_CHECKING, Literal

import imagecodecs
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import putchunk

from phasewatch.files import OWN_MARK

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PictureFormat = Literal["png", "jpeg"]
PRINT_DPI = 300
_PNG_HEADER_BYTES = 33


def picture_bytes(picture: Image.Image, kind: PictureFormat = "png") -> bytes:
    """Encode a grey, RGB or RGBA picture. PNG keeps colours exactly; JPEG is smaller for grey levels."""
    buffer = io.BytesIO()
    if kind == "jpeg":
        picture.save(buffer, kind, comment=OWN_MARK, quality=80)
        return buffer.getvalue()
    # Pillow tries every filter on every row, which doubles the time and saves nothing on a map.
    png = bytes(imagecodecs.png_encode(np.asarray(picture), level=1, filter=imagecodecs.PNG.FILTER.NONE))
    pixels_per_m = round(PRINT_DPI / 0.0254)
    putchunk(buffer, b"tEXt", b"Software\0" + OWN_MARK.encode())
    putchunk(buffer, b"pHYs", struct.pack(">IIB", pixels_per_m, pixels_per_m, 1))
    return png[:_PNG_HEADER_BYTES] + buffer.getvalue() + png[_PNG_HEADER_BYTES:]


def figure_bytes(figure: "Figure", kind: str, dpi: int = PRINT_DPI) -> bytes:
    """Encode a matplotlib figure as png, svg or pdf."""
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format=kind, dpi=dpi, metadata={"Software" if kind == "png" else "Creator": OWN_MARK}
    )
    return buffer.getvalue()


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{'svg+xml' if kind == 'svg' else kind};base64,{base64.b64encode(content).decode()}"
