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
_PNG_COLOUR_TYPES = {"L": 0, "RGB": 2, "RGBA": 6}


def picture_bytes(picture: Image.Image, kind: PictureFormat = "png") -> bytes:
    """Encode a grey, RGB or RGBA picture. PNG keeps colours exactly; JPEG is smaller for grey levels."""
    buffer = io.BytesIO()
    if kind == "jpeg":
        picture.save(buffer, kind, comment=OWN_MARK, quality=80)
        return buffer.getvalue()
    # Pillow takes five times as long: it uses zlib, and tries filters that save nothing on a map.
    unfiltered_rows = np.pad(np.asarray(picture).reshape(picture.height, -1), ((0, 0), (1, 0)))
    pixels_per_m = round(PRINT_DPI / 0.0254)
    buffer.write(b"\x89PNG\r\n\x1a\n")
    putchunk(buffer, b"IHDR", struct.pack(">IIBB3x", *picture.size, 8, _PNG_COLOUR_TYPES[picture.mode]))
    putchunk(buffer, b"tEXt", b"Software\0" + OWN_MARK.encode())
    putchunk(buffer, b"pHYs", struct.pack(">IIB", pixels_per_m, pixels_per_m, 1))
    putchunk(buffer, b"IDAT", bytes(imagecodecs.deflate_encode(unfiltered_rows.tobytes(), level=1)))
    putchunk(buffer, b"IEND")
    return buffer.getvalue()


def figure_bytes(figure: "Figure", kind: str, dpi: int = PRINT_DPI) -> bytes:
    """Encode a matplotlib figure as png, svg or pdf."""
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format=kind, dpi=dpi, metadata={"Software" if kind == "png" else "Creator": OWN_MARK}
    )
    return buffer.getvalue()


def data_uri(content: bytes, kind: str) -> str:
    return f"data:image/{'svg+xml' if kind == 'svg' else kind};base64,{base64.b64encode(content).decode()}"
