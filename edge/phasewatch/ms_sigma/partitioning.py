"""How an intercritical anneal shares C, Mn and Si between ferrite and austenite.

The coefficients are a fit to equilibria of the MatCalc steel database mc_fe 2.059 (Erwin Povoden-Karadeniz,
TU Wien; Open Database License 1.0). Cementite is left out.
"""

from math import exp, sqrt

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.specimen import Composition

ANNEAL_RANGE_C = (600, 825)
_RANGES_WT = {"C": (0.05, 0.4), "Mn": (1.5, 10), "Si": (0, 2), "Al": (0, 0.1)}
_MOST_OTHER_WT = 1.0
_LEAST_FRACTION = 0.15
_MOST_CARBON_WT = 0.9
_FERRITE_CARBON_WT = 0.004


def why_not_covered(steel: Composition) -> str | None:
    for element, (low, high) in _RANGES_WT.items():
        if not low <= steel.get(element, 0) <= high:
            return f"{element} is {steel.get(element, 0):g} %, outside {low:g} to {high:g} %"
    others = sum(wt for element, wt in steel.items() if element not in _RANGES_WT)
    if others > _MOST_OTHER_WT:
        return f"elements besides C, Mn and Si add up to {others:.2g} %, above {_MOST_OTHER_WT:g} %"
    return None


def a3_c(steel: Composition) -> float:
    """Above this the steel is all austenite."""
    wt = steel.get
    if why_not_covered(steel) is None:
        return _a3_c(wt("C", 0), wt("Mn", 0), wt("Si", 0))
    # After Andrews (1965), erring high: of the elements that lower A3, only C, Mn and Ni count.
    raising = (
        44.7 * wt("Si", 0) + 104 * wt("V", 0) + 31.5 * wt("Mo", 0) + 13.1 * wt("W", 0) + 200 * wt("Al", 0)
    )
    return max(730, 910 - 203 * sqrt(wt("C", 0)) - 25 * wt("Mn", 0) - 15.2 * wt("Ni", 0) + raising)


def lever_rule(steel: Composition, fraction: float, anneal_c: float) -> Composition:
    """The austenite's composition where it makes up this fraction at the anneal temperature."""
    c, mn, si = _enriched(steel["C"], steel["Mn"], steel.get("Si", 0), fraction, anneal_c)
    if fraction <= _LEAST_FRACTION or c >= _MOST_CARBON_WT:
        raise Refusal(
            f"The austenite would be under {_LEAST_FRACTION:.0%} or hold over {_MOST_CARBON_WT} % C, "
            "which is outside the partitioning model. Enter its measured austenite_C and austenite_Mn."
        )
    return {**steel, "C": c, "Mn": mn, "Si": si}


def equilibrium_fraction(steel: Composition, anneal_c: float) -> float:
    """The largest fraction whose austenite has its A3 at the anneal, down to the model's limit."""
    c, mn, si = steel["C"], steel["Mn"], steel.get("Si", 0)

    def excess_k(fraction: float) -> float:
        return _a3_c(*_enriched(c, mn, si, fraction, anneal_c)) - anneal_c

    upper, upper_k = 1.0, excess_k(1.0)
    if upper_k <= 0:
        return 1.0
    for lower in (0.75, 0.55, 0.42, 0.32, 0.25, 0.2, _LEAST_FRACTION):
        if (lower_k := excess_k(lower)) <= 0:
            for _ in range(8):  # the secant method
                lower, upper = lower - lower_k * (lower - upper) / (lower_k - upper_k), lower
                lower_k, upper_k = excess_k(lower), lower_k
                if abs(lower_k) < 0.005:
                    break
            return lower
        upper, upper_k = lower, lower_k
    return _LEAST_FRACTION


def _enriched(c: float, mn: float, si: float, fraction: float, anneal_c: float) -> tuple[float, float, float]:
    t, ferrite = (anneal_c - 700) / 100, 1 - fraction
    c = (c - _FERRITE_CARBON_WT * ferrite) / fraction
    mn_ratio = exp(1.082 - 0.332 * t + 0.4282 * c - 0.1101 * si)
    si_ratio = exp(0.09387 - 0.1313 * t - 0.4408 * c - 0.05377 * si)
    return c, mn / (fraction + ferrite / mn_ratio), si / (fraction + ferrite / si_ratio)


def _a3_c(c: float, mn: float, si: float) -> float:
    return (
        880.9
        + c * (-236.4 + 20.22 * c + 27.38 * mn - 8.828 * si - 1.005 * mn * mn)
        + mn * (-31.33 + 0.8229 * mn - 2.169 * si)
        + 26.34 * si
    )
