"""Cracks, pores and scratches drawn into an image."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def with_defects(pixels, kind, level=0, size_px=12, noise=0.0, seed=0):
    """size_px is a crack's width, a pore's mean radius, or four times a scratch's width."""
    rng, (rows, columns) = np.random.default_rng(seed), pixels.shape
    canvas = Image.new("L", (columns, rows))
    draw = ImageDraw.Draw(canvas)
    if kind == "crack":
        heights = rows * (0.5 + rng.normal(0, 0.05, 12).cumsum()).clip(0.1, 0.9)
        draw.line(list(zip(np.linspace(0, columns, 12), heights, strict=True)), 255, size_px, "curve")
    for _ in range({"pores": 25, "scratches": 4}.get(kind, 0)):
        if kind == "pores":
            draw.circle(rng.uniform(0, (columns, rows)).tolist(), size_px * rng.uniform(0.6, 1.4), 255)
        else:
            draw.line([(0, rng.uniform(0, rows)), (columns, rng.uniform(0, rows))], 255, size_px // 4)
    cover = np.asarray(canvas.filter(ImageFilter.GaussianBlur(0.7 * (noise > 0)))) / 255
    drawn = pixels * (1 - cover) + rng.normal(level, noise, pixels.shape) * cover
    return drawn.clip(0, 255).round().astype(np.uint8)
