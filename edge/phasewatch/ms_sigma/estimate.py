"""The result of every way of estimating Ms^σ."""

from typing import Literal

import msgspec

from phasewatch.ms_sigma.specimen import Composition


class MsEstimate(msgspec.Struct, frozen=True, kw_only=True):
    method: Literal["physical", "olson-cohen", "cnn", "none"]
    """With "none", the first warning says why there is no estimate."""
    ms_c: float | None = None
    """Without stress. Always from a thermodynamic model."""
    ms_sigma_c: float | None = None
    interval_c: tuple[float, float] | None = None
    """95 %, of Ms^σ where there is one and otherwise of Ms."""
    correction_k: float | None = None
    """The learned part of a physical estimate."""
    stress_mpa: float | None = None
    """Tension positive."""
    stress: str | None = None
    """In words, to stand beside every Ms^σ."""
    austenite_source: str | None = None
    austenite_percent: float | None = None
    """At the anneal temperature."""
    austenite_composition: Composition | None = None
    grain_um: float | None = None
    model: str | None = None
    """The bundle, where the method is the CNN."""
    images_used: int = 0
    tile_spread_k: float | None = None
    """Standard deviation over the tiles of an image, pooled."""
    image_spread_k: float | None = None
    """Standard deviation over the images' means."""
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        """Such as "Ms^σ 287 °C (245 to 329) at 102 MPa compression"."""
        interval = " ({:.0f} to {:.0f})".format(*self.interval_c) if self.interval_c else ""
        if self.ms_sigma_c is not None:
            return f"Ms^σ {self.ms_sigma_c:.0f} °C{interval} at {self.stress}"
        return "no estimate" if self.ms_c is None else f"Ms {self.ms_c:.0f} °C{interval}, no stress given"


def declined(reason: str, *warnings: str) -> MsEstimate:
    return MsEstimate(method="none", warnings=(reason, *warnings))
