"""Simulated etched images, and a simulated lab whose Ms^σ depends on both image and numbers."""

import numpy as np
from scipy.ndimage import gaussian_filter

from phasewatch.io.sem.sem_image import SemImage
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.sheet.row import SampleRow
from phasewatch_train.ms_sigma.dataset import Measured, StoredImage
from tests.support.stores import add_scan, add_sheet

UM_PER_PX = 0.05


def islands(fraction=0.3, size_px=5.0, shape=(336, 336), seed=0):
    field = gaussian_filter(np.random.default_rng(seed).standard_normal(shape, np.float32), size_px)
    return field > np.quantile(field, 1 - fraction)


def etched(mask=None, *, noise=8.0, shading=0.0, levels=(80, 160), seed=0):
    mask = islands(seed=seed) if mask is None else mask
    grey = gaussian_filter(np.where(mask, levels[1], levels[0]).astype(np.float32), 0.7)
    grey += np.linspace(-shading, shading, mask.shape[1]) + np.random.default_rng(seed).normal(
        0, noise, mask.shape
    )
    return grey.clip(0, 255).round().astype(np.uint8)


def lab_specimen(name, manganese, fraction, seed, images=1, shape=(336, 336)):
    """The island fraction shows only in the image, and the manganese only in the numbers."""
    specimen = Specimen(
        composition={"C": 0.2, "Mn": manganese, "Si": 1.6},
        anneal_c=760,
        anneal_min=5,
        load_n=2000,
        diameter_mm=5,
        um_per_px=UM_PER_PX,
    )
    frames = [etched(islands(fraction, 4, shape, 100 * seed + one), seed=seed + one) for one in range(images)]
    loaders = [StoredImage(None, lambda frame=frame: SemImage(frame, None)) for frame in frames]
    return Measured(name, specimen, round(350 - 25 * manganese + 200 * (fraction - 0.35), 1), loaders)


def lab(count, **options):
    rng = np.random.default_rng(0)
    manganese, fractions = np.linspace(3, 6, count).round(2), rng.permutation(np.linspace(0.15, 0.55, count))
    return [
        lab_specimen(f"heat-{index:02}", float(manganese[index]), float(fractions[index]), index, **options)
        for index in range(count)
    ]


def add_specimens(store, specimens, more_rows=()):
    """Store the specimens' images, and a sheet with their measured Ms^σ."""
    rows = [
        SampleRow(sample=one.name, specimen=one.specimen, ms_sigma_measured_c=one.ms_sigma_c)
        for one in specimens
    ]
    add_sheet(store, [*more_rows, *rows])
    for one in specimens:
        for number, image in enumerate(one.images):
            add_scan(store, image.load(), f"{one.name}/{number}.tif")
