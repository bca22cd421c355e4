"""What the CNN made of one image."""

import msgspec

from phasewatch.ms_sigma.specimen import Specimen

LEAST_SPECIMENS = 8
"""With fewer, a held-out score says too little to trust a network by."""
NO_STRESS = (
    "the CNN needs a load on cooling, and there is no stress (stress_mpa, or load_n with diameter_mm)."
)


class ImageReading(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored with the image, so a field is never renamed."""

    model: str
    specimen: Specimen
    """The row that the network was given. The reading counts only while the sample's row equals it."""
    tiles_c: tuple[float, ...] = ()
    """Ms^σ of each tile; empty if the image was declined."""
    error95_k: float = 0.0
    """Half-width of the model's 95 % interval for an unseen specimen."""
    image_scatter_k: float = 0.0
    """The usual standard deviation between images of one specimen."""
    declined: str | None = None
    warnings: tuple[str, ...] = ()
