"""The surroundings of a point that is to be named. Nothing in the picture shows the labeler's opinion."""

import numpy as np
from PIL import Image, ImageDraw

from phasewatch.rendering.captioned import Captioned
from phasewatch.rendering.colours import PAPER
from phasewatch.rendering.layers import Layer, MapPainter
from phasewatch.rendering.map_geometry import outline
from phasewatch.store.naming_actions import Question

PANELS: tuple[Layer, ...] = ("quality", "orientation", "KAM")
SIDE_PX = 480
GAP_PX = 8
GRAINS_ACROSS = 4
POINTS_ACROSS = (48, 240)
MARK_COLOUR = "#ff2a2a"


def window_um(painter: MapPainter, question: Question, zoom: float = 1.0) -> float:
    """Choose the width of the view: a few grains, but never so many points that laths cannot be seen."""
    grains, grid = painter.grains, painter.grid
    typical_points = np.median(grains.points[grains.grain_map[::4, ::4]])
    own_points = 0 if question.is_check else grains.points[grains.grain_map[question.row, question.column]]
    across = np.clip(GRAINS_ACROSS * max(typical_points, own_points / 2) ** 0.5, *POINTS_ACROSS)
    return float(min(across * grid.step_x / zoom, max(grid.width, grid.height)))


def question_panels(
    painter: MapPainter, question: Question, side_px: int, width_um: float
) -> tuple[list[Image.Image], tuple[int, int]]:
    """Draw a square for each of PANELS, and give the x and y of the point's pixel in them."""
    grid, pixel_um = painter.grid, width_um / side_px
    x_um, y_um = map(float, grid.centre(question.row, question.column))
    left, top = (
        float(
            np.clip(
                centre - width_um / 2,
                min(0, (extent - width_um) / 2),
                max(extent - width_um, (extent - width_um) / 2),
            )
        )
        for centre, extent in ((x_um, grid.width), (y_um, grid.height))
    )
    rows, columns = grid.raster(left, top, pixel_um, side_px, side_px)
    x, y = (start + (np.arange(side_px) + 0.5) * pixel_um for start in (left, top))
    regions = painter.grains.grain_map[rows, columns]
    outside = (regions < 0) | ((x < 0) | (x > grid.width))[None, :] | ((y < 0) | (y > grid.height))[:, None]
    is_own = regions == painter.grains.grain_map[question.row, question.column]
    panels = []
    for layer in PANELS:
        colours = painter.paint(layer, rows, columns)
        if not question.is_check and side_px >= 2 * POINTS_ACROSS[0]:
            colours[outline(is_own)] = (255, 42, 42) if layer == "quality" else 255
        colours[outside] = 255
        panels.append(Image.fromarray(colours))
    return panels, (int((x_um - left) / pixel_um), int((y_um - top) / pixel_um))


def question_picture(
    painter: MapPainter, question: Question, title: str, side_px: int = SIDE_PX, zoom: float = 1.0
) -> Image.Image:
    """Draw quality, orientation and KAM side by side, with the point marked and a scale bar."""
    width_um = window_um(painter, question, zoom)
    panels, point = question_panels(painter, question, side_px, width_um)
    strip = Image.new("RGB", (len(panels) * (side_px + GAP_PX) - GAP_PX, side_px), PAPER)
    for place, panel in enumerate(panels):
        mark_point(panel, *point)
        strip.paste(panel, (place * (side_px + GAP_PX), 0))
    captioned = Captioned(strip, width_um / side_px)
    kam = painter.scale("KAM")
    quality = "pattern quality" if painter.scale("quality") else "no pattern quality"
    captioned.add(f"{quality} | orientation | KAM, {' to '.join(kam.ends) if kam else ''}")
    if title:
        captioned.add(title)
    return captioned.pixels()


def mark_point(panel: Image.Image, x: int, y: int) -> None:
    """Draw four ticks that point at the place and leave it free."""
    draw, near, far = (
        ImageDraw.Draw(panel),
        max(3, min(7, panel.width // 70)),
        max(8, min(22, panel.width // 22)),
    )
    for colour, width in (("#000000", 5), ("#ffffff", 3), (MARK_COLOUR, 1)):
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            draw.line((x + dx * near, y + dy * near, x + dx * far, y + dy * far), colour, width)
