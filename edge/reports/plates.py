"""The pictures in a report."""

from collections.abc import Collection
from dataclasses import dataclass

from edge.ms_sigma.second_phase import segment
from edge.parallel import in_threads
from edge.reports.layers import Layer, MapPainter
from edge.reports.page import picture_uri
from edge.reports.pictures import map_picture, second_phase_picture
from edge.samples.field import Field
from edge.samples.loading import load_analysis
from edge.samples.sample import Sample
from edge.store.pictures import load_picture
from edge.store.store import Store

MOST_MAPS = 40
MOST_MICROGRAPHS = 8
SIZE_PX = 800


@dataclass(frozen=True)
class MapPlate:
    number: int
    """The field's place in the report's table, from 1."""
    constituents_uri: str
    companion: str
    companion_uri: str


def map_plates(store: Store, sample: Sample, outlying: Collection[str]) -> list[MapPlate]:
    """Of too many fields, the outlying ones are shown first, and those not counted last."""
    numbered = [(number, field) for number, field in enumerate(sample.fields, 1) if field.percent]
    numbered.sort(key=lambda each: (each[1].id not in outlying, not each[1].counted))
    shown = sorted(numbered[:MOST_MAPS], key=lambda each: each[0])
    return in_threads(lambda each: _map_plate(store, *each), shown)


def _map_plate(store: Store, number: int, field: Field) -> MapPlate:
    analysis = load_analysis(store, field)
    painter = MapPainter(analysis.measurement, analysis.labelling)
    layer: Layer = "quality" if painter.scale("quality") else "orientation"
    constituents = picture_uri(map_picture(painter, "constituents", SIZE_PX))
    return MapPlate(
        number, constituents, layer, picture_uri(map_picture(painter, layer, SIZE_PX), photograph=True)
    )


def micrograph_plates(store: Store, sample: Sample) -> list[tuple[str, str]]:
    """Each file's name and its picture."""
    given_um_per_px = sample.row.specimen.um_per_px if sample.row else None
    plates = []
    for image in [image for image in sample.images if image.counted][:MOST_MICROGRAPHS]:
        micrograph = load_picture(store, image.id)
        if found := segment(micrograph, given_um_per_px):
            picture = second_phase_picture(
                micrograph, found, micrograph.um_per_px or given_um_per_px, SIZE_PX
            )
            plates.append((image.file, picture_uri(picture, photograph=True)))
    return plates
