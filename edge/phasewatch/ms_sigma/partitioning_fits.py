"""Two fits of how an intercritical anneal shares the elements between ferrite and austenite.

Both are fits to equilibria of the MatCalc steel database mc_fe 2.059 (Erwin Povoden-Karadeniz, TU Wien; Open
Database License 1.0). Cementite is left out. Compositions are in wt%.
"""

from collections.abc import Callable
from math import exp
from operator import mul
from typing import NamedTuple

from phasewatch.ms_sigma.specimen import Composition


class PartitioningFit(NamedTuple):
    ranges_wt: dict[str, tuple[float, float]]
    anneal_range_c: tuple[float, float]
    least_fraction: float
    most_carbon_wt: float
    enriched: Callable[[Composition, float, float], Composition]
    """From the steel, the austenite fraction and the anneal in °C to the austenite's composition."""
    ferrite_drive: Callable[[Composition, float], float]
    """For an austenite at a temperature in °C: above 0 if more ferrite would form, and 0 at equilibrium."""


def _narrow_enriched(steel: Composition, fraction: float, anneal_c: float) -> Composition:
    t, ferrite, si = (anneal_c - 700) / 100, 1 - fraction, steel.get("Si", 0)
    c = (steel["C"] - 0.004 * ferrite) / fraction
    mn_ratio = exp(1.082 - 0.332 * t + 0.4282 * c - 0.1101 * si)
    si_ratio = exp(0.09387 - 0.1313 * t - 0.4408 * c - 0.05377 * si)
    return steel | {
        "C": c,
        "Mn": steel["Mn"] / (fraction + ferrite / mn_ratio),
        "Si": si / (fraction + ferrite / si_ratio),
    }


def _narrow_ferrite_drive(austenite: Composition, anneal_c: float) -> float:
    """Give the austenite's A3 less the anneal, in hundreds of kelvin."""
    c, mn, si = austenite["C"], austenite["Mn"], austenite.get("Si", 0)
    a3_c = (
        880.9
        + c * (-236.4 + 20.22 * c + 27.38 * mn - 8.828 * si - 1.005 * mn * mn)
        + mn * (-31.33 + 0.8229 * mn - 2.169 * si)
        + 26.34 * si
    )
    return (a3_c - anneal_c) / 100


# The logarithm of wt% in austenite over wt% in ferrite, by the terms 1, t, c, Mn, Si, Al, Cr, Mo, t², t c.
_WIDE_LOG_RATIOS = {
    "Mn": (0.8262, -0.2605, 0.5538, 0.0062, -0.0773, -0.158, -0.0182, 0.0118, 0.0714, 0.1368),
    "Si": (-0.0258, -0.0482, -0.5123, 0.0187, -0.024, 0.1017, 0.0263, -0.0031, 0.0127, -0.0425),
    "Al": (-0.7558, 0.1605, 0.589, 0.0045, -0.0024, 0.0181, -0.0098, -0.0001, -0.0063, -0.0917),
    "Cr": (0.2471, -0.0549, 0.6537, 0.0004, -0.0008, -0.0317, -0.0286, -0.0154, 0.0117, -0.0557),
    "Mo": (-0.5165, 0.114, 0.591, 0.0074, -0.013, 0.0655, -0.0179, 0.0031, -0.0224, -0.1424),
}


def _wide_enriched(steel: Composition, fraction: float, anneal_c: float) -> Composition:
    t, ferrite = (anneal_c - 750) / 100, 1 - fraction
    c = (steel["C"] - 0.008 * ferrite) / fraction
    terms = (1, t, c, *(steel.get(element, 0) for element in _WIDE_LOG_RATIOS), t * t, t * c)
    austenite = steel | {"C": c}
    for element, factors in _WIDE_LOG_RATIOS.items():
        if element in steel:
            austenite[element] = steel[element] / (fraction + ferrite / exp(sum(map(mul, factors, terms))))
    return austenite


def _wide_ferrite_drive(austenite: Composition, anneal_c: float) -> float:
    """Give the carbon of austenite beside ferrite less the austenite's own, in wt%."""
    t = (anneal_c - 750) / 100
    mn, si, al, cr, mo = (austenite.get(element, 0) for element in _WIDE_LOG_RATIOS)
    equilibrium_carbon_wt = (
        0.629
        + t * (-0.69986 + 0.35961 * t - 0.10183 * t * t)
        + mn * (-0.12099 + 0.02766 * t - 0.0129 * t * t + 0.00069 * t * mn - 0.00883 * si + 0.02107 * al)
        + si * (0.12802 + 0.00046 * t - 0.00219 * al)
        + al * (0.28018 + 0.03494 * t - 0.03967 * al)
        + cr * (-0.03632 + 0.01679 * t)
        + mo * (0.03527 + 0.00914 * t)
    )
    return equilibrium_carbon_wt - austenite["C"]


NARROW = PartitioningFit(
    ranges_wt={"C": (0.05, 0.4), "Mn": (1.5, 10), "Si": (0, 2), "Al": (0, 0.1)},
    anneal_range_c=(600, 825),
    least_fraction=0.15,
    most_carbon_wt=0.9,
    enriched=_narrow_enriched,
    ferrite_drive=_narrow_ferrite_drive,
)
"""For C-Mn-Si steels, where it is the more exact of the two."""
WIDE = PartitioningFit(
    ranges_wt={"C": (0.04, 0.45), "Mn": (0.5, 10), "Si": (0, 2.2), "Al": (0, 3), "Cr": (0, 1), "Mo": (0, 1)},
    anneal_range_c=(600, 950),
    least_fraction=0.1,
    most_carbon_wt=1.0,
    enriched=_wide_enriched,
    ferrite_drive=_wide_ferrite_drive,
)
