"""Running a lab's dual-mode CNN on one image."""

import numpy as np

from phasewatch.errors import Refusal
from phasewatch.io.sem.sem_image import SemImage
from phasewatch.models.bundle import Bundle
from phasewatch.models.runner import open_runner
from phasewatch.ms_sigma.cnn_spec import CnnSpec
from phasewatch.ms_sigma.reading import NO_STRESS, ImageReading
from phasewatch.ms_sigma.specimen import Specimen
from phasewatch.ms_sigma.tiles import TILE_PX, cut_tiles, why_unfit


class DualModeCnn:
    def __init__(self, bundle: Bundle) -> None:
        bundle.require("ms_sigma")
        self.bundle = bundle
        self.spec = bundle.spec(CnnSpec)
        self.runner = open_runner(bundle)

    def read(self, image: SemImage, specimen: Specimen | None) -> ImageReading:
        """Estimate Ms^σ from one image. Input that the CNN must not judge gives a declined reading."""
        specimen = specimen or Specimen()
        try:
            if not self.spec.beats_physical:
                raise Refusal("the CNN did not beat the physical estimate on held-out specimens.")
            if specimen.stress is None:
                raise Refusal(NO_STRESS)
            tiles_c = self.predict_tiles_c(image, specimen)
        except Refusal as refusal:
            return ImageReading(model=self.bundle.id, specimen=specimen, declined=str(refusal))
        side_um = min(image.pixels.shape) * (image.um_per_px or specimen.um_per_px or 0)
        is_padded = round(side_um / self.spec.um_per_px) < TILE_PX
        return ImageReading(
            model=self.bundle.id,
            specimen=specimen,
            tiles_c=tiles_c,
            error95_k=self.spec.error95_k,
            image_scatter_k=self.spec.image_scatter_k,
            warnings=("An image smaller than the CNN's tile was padded with its mirror image.",) * is_padded,
        )

    def predict_tiles_c(self, image: SemImage, specimen: Specimen) -> tuple[float, ...]:
        """Give the Ms^σ of each tile in °C. Refuses input outside the training range."""
        um_per_px = image.um_per_px or specimen.um_per_px
        if reason := why_unfit(image) or self.spec.why_outside(specimen):
            raise Refusal(reason)
        if um_per_px is None:
            raise Refusal("the scale is missing (um_per_px).")
        tiles = cut_tiles(image.pixels, um_per_px, self.spec.um_per_px)
        numbers = np.tile(np.array(self.spec.inputs(specimen), np.float32), (len(tiles), 1))
        tiles_c, novelty = self.runner(tiles[:, None].astype(np.float32), numbers).T
        if not (novelty.mean() <= self.spec.most_novelty and np.isfinite(tiles_c).all()):
            raise Refusal("the texture is unlike that of the images which trained the CNN.")
        return tuple(round(value, 2) for value in tiles_c.tolist())
