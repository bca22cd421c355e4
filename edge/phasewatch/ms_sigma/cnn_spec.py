"""The CNN's six numbers, and the range within which a trained one may be used."""

import math

import msgspec

from phasewatch.ms_sigma.specimen import Specimen

NUMBER_NAMES = ("C", "Mn", "Si", "anneal_c", "anneal_min", "stress_mpa")
_TOLERANCES = {
    "C": 0.02,
    "Mn": 0.2,
    "Si": 0.2,
    "anneal_c": 5,
    "anneal_min": 0.1,
    "stress_mpa": 10,
    "B": 0.002,
}
_OTHER_TOLERANCE_WT = 0.1


def numbers_of(specimen: Specimen) -> dict[str, float]:
    """List those of the six numbers that are given, and the other elements, which are only range-checked."""
    stress = specimen.stress
    process = {
        "anneal_c": specimen.anneal_c,
        "anneal_min": specimen.anneal_min,
        "stress_mpa": stress.mpa if stress else None,
    }
    return specimen.composition | {name: value for name, value in process.items() if value is not None}


def on_scale(name: str, value: float) -> float:
    """Put a number on the scale that the network takes: time by its logarithm, the others unchanged."""
    return math.log10(max(value, 0.01)) if name == "anneal_min" else value


def tolerance(name: str) -> float:
    """Give the difference, on that scale, that is too small to make another kind of specimen."""
    return _TOLERANCES.get(name, _OTHER_TOLERANCE_WT)


class CnnSpec(msgspec.Struct, frozen=True, kw_only=True):
    """The network maps (tiles, 1, 336, 336) grey levels and (tiles, 6) numbers to Ms^σ and novelty."""

    um_per_px: float
    ranges: dict[str, tuple[float, float]]
    """Of what the training specimens stated. A number that is absent here is fed as 0."""
    most_novelty: float = math.inf
    error95_k: float = 0.0
    image_scatter_k: float = 0.0
    beats_physical: bool = False

    def inputs(self, specimen: Specimen) -> list[float]:
        numbers = numbers_of(specimen)
        return [on_scale(name, numbers[name]) if name in self.ranges else 0.0 for name in NUMBER_NAMES]

    def why_outside(self, specimen: Specimen) -> str | None:
        numbers = numbers_of(specimen)
        if missing := [name for name in NUMBER_NAMES if name in self.ranges and name not in numbers]:
            return f"the CNN needs {', '.join(missing)} from the sample sheet."
        for name in {**self.ranges, **specimen.composition, **numbers}:
            if name in NUMBER_NAMES and name not in self.ranges and not specimen.composition.get(name):
                continue  # the lab never stated it
            value, (low, high) = numbers.get(name, 0), self.ranges.get(name, (0, 0))
            least, most = on_scale(name, low), on_scale(name, high)
            margin = max(tolerance(name), (most - least) / 10)
            if not least - margin <= on_scale(name, value) <= most + margin:
                return f"{name} is {value:.4g}, and the CNN was trained on {low:.4g} to {high:.4g}."
        return None
