"""How a field's constituents look. What was learnt or measured on one sample holds only for like ones."""

from collections.abc import Sequence
from math import fsum, log

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.constituents.names import BCC_CONSTITUENTS, Constituent
from phasewatch.grains.grains import Grains, evenly_by_area

ALIKE_WITHIN_RATIO = {"inner_quality": 1.15, "gam_deg": 1.35, "quality_roughness": 1.4, "width_points": 2.0}
"""The features that make up a look. The order is stored, so a new one goes last."""
STEP_RATIO = 1.25
LEAST_SHARE = 0.02
"""A constituent with less area has no look of its own."""
TELLING_SHARE = 0.08
"""So much of a constituent makes a sample unlike one that has none."""
_SAMPLE_POINTS = 2000
_FLOOR = 0.01


class Appearance(msgspec.Struct, frozen=True, array_like=True, gc=False):
    share: float
    """Of the measured area."""
    log_medians: tuple[float, ...]
    """Over that area, for each of ALIKE_WITHIN_RATIO."""


Look = dict[str, Appearance]
"""By bcc constituent. It depends little on how much there is of each."""


def look_of(grains: Grains, label: NDArray[np.uint8]) -> Look:
    """Describe a map from its (regions,) labels."""
    regions = evenly_by_area(grains.points, _SAMPLE_POINTS)
    values = np.stack([grains.by_name[name][regions] for name in ALIKE_WITHIN_RATIO], 1)
    look = {}
    for name in BCC_CONSTITUENTS:
        own = label[regions] == Constituent[name.upper()]
        if own.mean() >= LEAST_SHARE:
            medians = np.log(np.median(values[own], axis=0).astype(float) + _FLOOR)
            look[name] = Appearance(float(own.mean()), tuple(medians.round(3).tolist()))
    return look


def mean_look(looks: Sequence[Look]) -> Look:
    """Describe a sample from its fields."""
    mean = {}
    for name in BCC_CONSTITUENTS:
        if own := [look[name] for look in looks if name in look]:
            medians = tuple(
                fsum(each) / len(own) for each in zip(*(one.log_medians for one in own), strict=True)
            )
            mean[name] = Appearance(fsum(each.share for each in own) / len(looks), medians)
    return mean


def is_like(look: Look, step_um: float, known: Look, known_step_um: float) -> bool:
    """Tell whether what is known of one sample can vouch for another."""
    if not (look and known) or abs(log(step_um / known_step_um)) > log(STEP_RATIO):
        return False
    if any(each.share >= TELLING_SHARE and name not in known for name, each in look.items()):
        return False
    return all(
        abs(ours - theirs) <= log(ratio)
        for name in look.keys() & known.keys()
        if min(look[name].share, known[name].share) >= TELLING_SHARE / 2
        for ours, theirs, ratio in zip(
            look[name].log_medians, known[name].log_medians, ALIKE_WITHIN_RATIO.values(), strict=False
        )
    )
