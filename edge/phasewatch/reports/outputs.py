"""The files of `analyze --out`."""

from itertools import chain
from pathlib import Path

import numpy as np
import tifffile
from PIL.Image import Image

from phasewatch.analysis import EbsdAnalysis, SemAnalysis
from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.files import replacing
from phasewatch.grains.grains import NO_GRAIN
from phasewatch.parallel import in_threads
from phasewatch.rendering.colours import CONSTITUENT_COLOURS, rgb
from phasewatch.rendering.layers import LAYERS, MapPainter
from phasewatch.rendering.pictures import map_picture, second_phase_picture
from phasewatch.reports.csv_file import write_csv
from phasewatch.reports.grain_table import GRAIN_HEADER, grain_rows

NOT_MEASURED = 255


def write_outputs(analysis: EbsdAnalysis | SemAnalysis, stem: Path) -> list[Path]:
    """The files written, each named after the stem."""

    def named(ending: str) -> Path:
        return stem.with_name(f"{stem.name}-{ending}")

    if isinstance(analysis, SemAnalysis):
        if analysis.second_phase is None:
            return []
        picture = second_phase_picture(analysis.micrograph, analysis.second_phase, analysis.um_per_px)
        return [_save(picture, named("second-phase.png"))]

    painter = MapPainter(analysis.measurement, analysis.labelling)
    painter.prepare()
    pictures = in_threads(
        lambda layer: _save(map_picture(painter, layer), named(f"{layer.lower()}.png")), LAYERS
    )
    labels, grains = named("labels.tif"), named("grains.csv")
    _write_labels(analysis, labels)
    write_csv(grains, chain([GRAIN_HEADER], grain_rows(analysis.measurement, analysis.labelling)))
    return [*pictures, labels, grains]


def _save(picture: Image, path: Path) -> Path:
    with replacing(path) as draft:
        picture.save(draft, "png", compress_level=2)
    return path


def _write_labels(analysis: EbsdAnalysis, path: Path) -> None:
    """A pixel a point, holding the constituent's number."""
    scan, grain_map = analysis.measurement.scan, analysis.measurement.grains.grain_map
    labels = np.where(grain_map == NO_GRAIN, np.uint8(NOT_MEASURED), analysis.labelling.label[grain_map])
    palette = np.zeros((3, 256), np.uint16)
    palette[:, : len(CONSTITUENTS)] = rgb(*CONSTITUENT_COLOURS.values()).T * np.uint16(257)
    description = {
        "labels": {**dict(enumerate(CONSTITUENTS)), NOT_MEASURED: "not measured"},
        "model": analysis.labelling.model,
        "grid": "hexagonal, odd rows half a step to the right" if scan.hexagonal else "square",
        "step_um": [scan.step_x_um, scan.step_y_um],
    }
    with replacing(path) as draft:
        tifffile.imwrite(
            draft,
            labels,
            photometric="palette",
            colormap=palette,
            compression="zlib",
            resolution=(1e4 / scan.step_x_um, 1e4 / scan.step_y_um),
            resolutionunit="CENTIMETER",
            metadata=description,
        )
