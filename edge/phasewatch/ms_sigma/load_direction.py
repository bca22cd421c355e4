"""The direction and sense of the load on the finished steel, in the axes of the map."""

import math
import re

import msgspec

from phasewatch.errors import Refusal
from phasewatch.text import printable

_AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
_SENSE = re.compile(r"(?:\bin )?(tension|tensile|compression|compressive)")
_AXIS = re.compile(r"(?:along )?(?:map )?[+-]?([xyz])(?:[ -]?(?:axis|direction))?")
_ANGLE = re.compile(r"([+-]?\d{1,3}(?:[.,]\d+)?) ?(?:°|º|deg|degrees?)?(?: from x)?")


class LoadDirection(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored with the sample, so a field is never renamed."""

    axis: str | float = "X"
    """X, Y or Z, or an angle in the plane of the map: degrees from X towards Y, from 0 to below 180."""
    compression: bool = False

    def __str__(self) -> str:
        axis = self.axis if isinstance(self.axis, str) else f"{self.axis:g}° from X"
        return f"{'compression' if self.compression else 'tension'} along {axis}"

    @property
    def vector(self) -> tuple[float, float, float]:
        """The unit vector, in the axes of the map."""
        if isinstance(self.axis, str):
            return _AXES[self.axis]
        return math.cos(math.radians(self.axis)), math.sin(math.radians(self.axis)), 0.0


def parse_load_direction(text: str) -> LoadDirection:
    """Read text such as "Y", "45°" or "Z compression". str() of a LoadDirection is also understood."""
    lower = text.lower().replace("\N{MINUS SIGN}", "-")
    senses = {word[0] for word in _SENSE.findall(lower)}
    direction = " ".join(_SENSE.sub(" ", lower).split()).strip(" ,;:()") or "x"
    if len(senses) < 2:
        if axis := _AXIS.fullmatch(direction):
            return LoadDirection(axis[1].upper(), "c" in senses)
        if angle := _ANGLE.fullmatch(direction.removeprefix("along ")):
            angle_deg = float(angle[1].replace(",", ".")) % 180
            return LoadDirection({0.0: "X", 90.0: "Y"}.get(angle_deg, angle_deg), "c" in senses)
    raise Refusal(
        f'The load direction "{printable(text[:40])}" is not understood. Give an axis of the map '
        '(X, Y or Z), or an angle in degrees from X towards Y. Add "compression" if the load is not tensile.'
    )
