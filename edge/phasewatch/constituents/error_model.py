"""How far the true percentages of one map may lie from those found.

An instrument or a steel that the labeler has not met shifts its opinion of all the grains at once. So the
range is built from the area that would change its name under such shifts, and from the area along
boundaries, which no name gets right. The weights are fitted on simulated maps that the labeler did not
train on.
"""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, BCC_CONSTITUENTS
from phasewatch.constituents.range_check import Regions
from phasewatch.grains.segmentation import MIN_GRAIN_POINTS

SHIFTS = (1.0, 2.5, 4.0, 5.5)
"""Of the logarithm of the odds for a figure."""
TERMS = (*(f"shift_{shift:g}" for shift in SHIFTS), "constant", "boundary", "filled", "few_grains")
GROUPS = {
    "ferrite": "ferrite",
    "bainite": "lath",
    "pearlite": "pearlite",
    "martensite": "lath",
    BAINITE_AND_MARTENSITE: "laths",
}
"""The figures that come from the network, each with the name of its weights."""
MEMBERS = {name: np.isin(BCC_CONSTITUENTS, name.split("+")) for name in GROUPS}
SAMPLE_REGIONS = 2048
_FEW_GRAINS, _LARGE_GRAIN_PERCENT = 20, (20, 50)
_HIDDEN_LEAST, _HIDDEN_PER_SHARE = 0.05, 3


class SideWeights(msgspec.Struct, frozen=True):
    """Each has a weight for each of TERMS."""

    below: tuple[float, ...]
    above: tuple[float, ...]


ErrorModel = dict[str, SideWeights]
"""By the values of GROUPS."""


class Opinion(NamedTuple):
    """What a labeler makes of the regions that it names, or of a sample of them."""

    percent: NDArray[np.float64]
    """(n,) the share of the steel's area that each row stands for."""
    probabilities: NDArray[np.float32]
    """(n, 4) by BCC_CONSTITUENTS."""

    def found(self, name: str) -> float:
        return float(self.percent @ MEMBERS[name][self.probabilities.argmax(1)])


def sample_by_area(points: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Choose up to SAMPLE_REGIONS positions evenly by area, and give the points that each stands for."""
    if len(points) <= SAMPLE_REGIONS:
        return np.arange(len(points)), points.astype(np.float64)
    ends = np.cumsum(points)
    marks = (np.arange(SAMPLE_REGIONS) + 0.5) * (ends[-1] / SAMPLE_REGIONS)
    chosen, times = np.unique(np.searchsorted(ends, marks), return_counts=True)
    return chosen, times * (ends[-1] / SAMPLE_REGIONS)


def error_terms(name: str, found_percent: float, opinion: Opinion, regions: Regions) -> NDArray[np.float64]:
    """Give the (2, TERMS) values, in points, for the error below and above one figure."""
    terms, members = np.zeros((2, len(TERMS))), MEMBERS[name]
    if len(opinion.percent):
        inside = opinion.probabilities @ members.astype(np.float64)
        odds = (inside + 1e-9) / (opinion.probabilities @ (~members).astype(np.float64) + 1e-9)
        is_named = members[opinion.probabilities.argmax(1)]
        factors = np.exp(SHIFTS)[:, None]
        # Squared odds make the change of name gradual, so that one large grain does not make the range jump.
        terms[0, : len(SHIFTS)] = 1 / (1 + (odds / factors) ** 2) @ (opinion.percent * is_named)
        terms[1, : len(SHIFTS)] = 1 / (1 + (odds * factors) ** -2) @ (opinion.percent * ~is_named)
    mixing = np.sqrt(max(found_percent * (100 - found_percent), 0))
    # A grain is known by its boundaries, and one that covers much of the map shows few of them.
    few = max(
        (1 - len(regions.points) / _FEW_GRAINS) * opinion.percent.sum(),
        opinion.percent @ np.interp(opinion.percent, _LARGE_GRAIN_PERCENT, (0, 1)),
    )
    filled = regions["map_filled_share"][0]
    terms[:, len(SHIFTS) :] = 1, mixing / max(regions["map_p50_width_points"][0], 1), mixing * filled, few
    return terms


def error_points(
    model: ErrorModel, name: str, found_percent: float, opinion: Opinion, regions: Regions
) -> tuple[float, float]:
    """Give how far the truth of one figure may lie below and above what was found."""
    below, above = error_terms(name, found_percent, opinion, regions)
    weights = model[GROUPS[name]]
    return float(below @ weights.below), float(above @ weights.above)


def indexed_error_points(
    regions: Regions, has_name: NDArray[np.bool_], is_steel: NDArray[np.bool_]
) -> tuple[float, float]:
    """Give the same for a constituent that comes from the index, where only filled points are in doubt.

    The filled points that have its name may all be wrong, and so may its smallest grains. Of the other
    filled points, it may hold more than its share.
    """
    is_wild = regions["points"] * (1 - regions["filled_share"]) < MIN_GRAIN_POINTS - 0.5
    filled = regions.points * np.where(is_wild, np.float32(1), regions["filled_share"])
    steel = max(int(regions.points.sum(where=is_steel)), 1)
    own, share = float(filled.sum(where=has_name)), regions.points.sum(where=has_name) / steel
    elsewhere = max(float(filled.sum(where=is_steel)) - own, 0)
    return 100 * own / steel, float(
        100 * elsewhere * min(1, _HIDDEN_LEAST + _HIDDEN_PER_SHARE * share) / steel
    )


def unindexed_as_ferrite(
    regions: Regions, is_ferrite: NDArray[np.bool_], doubtful: NDArray[np.intp]
) -> float:
    """Count the points that are named ferrite and may be martensite that was not indexed.

    They are the islands and, if other islands were left unresolved, thin gaps of up to half their area.
    """
    is_island = regions["is_island"] > 0
    thin = (regions.points * regions["filled_share"]).sum(where=is_ferrite & ~is_island)
    return float(
        regions.points.sum(where=is_ferrite & is_island) + min(thin, regions.points[doubtful].sum() / 2)
    )


def same_figure(name: str, allowed: Collection[str]) -> str | None:
    """Give the figure whose range serves for this one, or None if the grade cannot hold it."""
    parts = name.split("+")
    if not any(part in allowed for part in parts):
        return None
    is_only_lath = GROUPS[name] == "lath" and not ("bainite" in allowed and "martensite" in allowed)
    return BAINITE_AND_MARTENSITE if is_only_lath else name
