"""The pictures in a report."""

from collections.abc import Collection
from dataclasses import dataclass

from phasewatch.io.sem.second_phase import segment
from phasewatch.parallel import in_threads
from phasewatch.rendering.layers import Layer, MapPainter
from phasewatch.rendering.pictures import map_picture, second_phase_picture
from phasewatch.reports.page import picture_uri
from phasewatch.samples.field import Field
from phasewatch.samples.loading import load_analysis
from phasewatch.samples.sample import Sample
from phasewatch.store.images import load_image
from phasewatch.store.store import Store

MOST_MAPS = 40
MOST_IMAGES = 8
SIZE_PX = 800


@dataclass(frozen=True)
class FieldPictures:
    number: int
    """The field's place in the report's table, from 1."""
    constituents_uri: str
    companion: str
    companion_uri: str


def field_pictures(store: Store, sample: Sample, outlying: Collection[str]) -> list[FieldPictures]:
    """Of too many fields, the outlying ones are shown first, and those not counted last."""
    numbered = [(number, field) for number, field in enumerate(sample.fields, 1) if field.percent]
    numbered.sort(key=lambda each: (each[1].id not in outlying, not each[1].counted))
    shown = sorted(numbered[:MOST_MAPS], key=lambda each: each[0])
    return in_threads(lambda each: _pictures_of(store, *each), shown)


def _pictures_of(store: Store, number: int, field: Field) -> FieldPictures:
    analysis = load_analysis(store, field)
    painter = MapPainter(analysis.measurement, analysis.labelling)
    layer: Layer = "quality" if painter.scale("quality") else "orientation"
    constituents = picture_uri(map_picture(painter, "constituents", SIZE_PX))
    return FieldPictures(
        number, constituents, layer, picture_uri(map_picture(painter, layer, SIZE_PX), photograph=True)
    )


def image_pictures(store: Store, sample: Sample) -> list[tuple[str, str]]:
    """Each file's name and its picture."""
    given_um_per_px = sample.row.specimen.um_per_px if sample.row else None
    pictures = []
    for image in [image for image in sample.images if image.counted][:MOST_IMAGES]:
        loaded = load_image(store, image.id)
        if found := segment(loaded, given_um_per_px):
            picture = second_phase_picture(loaded, found, loaded.um_per_px or given_um_per_px, SIZE_PX)
            pictures.append((image.file, picture_uri(picture, photograph=True)))
    return pictures
