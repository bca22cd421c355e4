"""Finding out whether the terminal can draw real pixels, with Sixel or Kitty's protocol."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Graphics:
    widget: Callable[[], Any]
    """Makes a widget that shows its attribute `image`."""
    cell_width_px: int
    cell_height_px: int

    def show(self, widget: Any, picture: "Image") -> None:
        """Give the widget as many cells as the picture covers."""
        widget.styles.width = max(1, round(picture.width / self.cell_width_px))
        widget.styles.height = max(1, round(picture.height / self.cell_height_px))
        widget.image = picture


def find_graphics() -> Graphics | None:
    """Ask the terminal. That must be done before the dashboard starts to read keys."""
    if "NO_COLOR" in os.environ:
        return None
    from textual_image import renderable, widget

    if renderable.Image not in (renderable.SixelImage, renderable.TGPImage):
        return None
    return Graphics(widget.Image, *widget.get_cell_size())
