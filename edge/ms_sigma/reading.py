"""What the CNN made of one picture."""

import msgspec

from edge.ms_sigma.specimen import Specimen

NUMBER_NAMES = ("C", "Mn", "Si", "anneal_c", "anneal_min", "stress_mpa")
"""The network's six numbers."""


class ImageReading(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored with the picture, so a field is never renamed."""

    model: str
    specimen: Specimen
    """The row that the network was given. The reading counts only while the sample's row equals it."""
    tiles_c: tuple[float, ...] = ()
    """Ms^σ of each tile; empty if the picture was declined."""
    error95_k: float = 0.0
    """Half-width of the model's 95 % interval for an unseen specimen."""
    declined: str | None = None
    warnings: tuple[str, ...] = ()
