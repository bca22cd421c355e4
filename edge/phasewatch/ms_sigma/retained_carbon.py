"""The composition of the austenite that is retained in the finished steel, from the best source given."""

from contextlib import suppress
from typing import NamedTuple

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.austenite import find_austenite, is_medium_manganese
from phasewatch.ms_sigma.specimen import Composition, Specimen

_LATTICE_A_PER_WT = {"Mn": 0.00095, "Ni": -0.0002, "Cr": 0.0006, "Al": 0.0056, "Mo": 0.0031, "V": 0.0018}
_MOST_CARBON_WT = 2.1
"""Austenite dissolves no more."""
_HOLD_RANGE_C = (250, 480)
_USUAL_CARBON_WT = 1.2
_LEAST_SI_AL_WT = 0.8
_LEAST_STEEL_CARBON_WT = 0.05
_MOST_CARBIDE_FORMERS_WT = 3.0


class RetainedCarbon(NamedTuple):
    source: str
    composition: Composition | None
    """None if the carbon is unknown."""
    sentence: str
    """Where the carbon comes from, or why it is unknown."""
    warnings: tuple[str, ...] = ()


def retained_carbon(
    specimen: Specimen, xrd_percent: float | None, mapped_percent: float | None
) -> RetainedCarbon:
    """Find the retained austenite's composition in wt%. The percentages are its amount by XRD and EBSD."""
    steel = specimen.composition
    if (carbon_wt := specimen.retained_c) is not None:
        sentence = f"The retained austenite holds {carbon_wt:.2f} % C, as typed in."
        return RetainedCarbon("typed in", steel | {"C": carbon_wt}, sentence)
    if specimen.retained_lattice_a is not None:
        return _from_lattice(steel, specimen.retained_lattice_a)
    if "C" not in steel:
        return _unknown("no composition is given")
    if is_medium_manganese(specimen):
        with suppress(Refusal):
            austenite = find_austenite(specimen)
            wt = austenite.composition
            sentence = (
                f"The retained austenite is taken to be that of the anneal, with {wt['C']:.2f} % C "
                f"and {wt['Mn']:.1f} % Mn."
            )
            return RetainedCarbon("anneal", wt, sentence, tuple(austenite.warnings))
        return _unknown("the austenite of the anneal is outside the partitioning model")
    return _from_hold(specimen, xrd_percent, mapped_percent)


def _from_lattice(steel: Composition, lattice_a: float) -> RetainedCarbon:
    """After Dyson and Holmes (1970)."""
    alloying_a = sum(factor * steel.get(element, 0) for element, factor in _LATTICE_A_PER_WT.items())
    carbon_wt = (lattice_a - 3.578 - alloying_a) / 0.033
    if not 0 < carbon_wt <= _MOST_CARBON_WT:
        raise Refusal(
            f"A lattice parameter of {lattice_a:g} Å gives {carbon_wt:.2f} % C, which austenite cannot hold. "
            "Check retained_lattice_a, or enter retained_C."
        )
    sentence = f"The retained austenite holds {carbon_wt:.2f} % C, from its lattice parameter."
    return RetainedCarbon("lattice parameter", steel | {"C": carbon_wt}, sentence)


def _from_hold(specimen: Specimen, xrd_percent: float | None, mapped_percent: float | None) -> RetainedCarbon:
    """For steels whose Si and Al keep carbides from forming, so that the carbon goes to the austenite."""
    steel, hold_c = specimen.composition, specimen.hold_c
    wt = steel.get
    if round(wt("Si", 0) + wt("Al", 0), 6) < _LEAST_SI_AL_WT:
        return _unknown(f"the steel has under {_LEAST_SI_AL_WT} % Si + Al")
    if steel["C"] < _LEAST_STEEL_CARBON_WT:
        return _unknown(f"the steel has under {_LEAST_STEEL_CARBON_WT} % C")
    if wt("Cr", 0) + wt("Mo", 0) + wt("V", 0) + wt("W", 0) > _MOST_CARBIDE_FORMERS_WT:
        return _unknown("alloy carbides hold a part of the carbon")
    if hold_c is None:
        source, carbon_wt, basis = "usual value", _USUAL_CARBON_WT, "the usual value, as no hold_c is given"
    elif _HOLD_RANGE_C[0] <= hold_c <= _HOLD_RANGE_C[1]:
        # The T0 line of mc_fe, plus 0.15 %.
        carbon_wt = 1.29 - 0.00293 * (hold_c - 400) - 0.077 * wt("Mn", 0) - 0.032 * wt("Al", 0)
        source, basis = "hold", f"from the hold at {hold_c:g} °C"
    else:
        return _unknown("the hold is outside {} to {} °C".format(*_HOLD_RANGE_C))
    if xrd_percent:
        carbon_wt = (carbon_wt + min(65 * steel["C"] / xrd_percent, _MOST_CARBON_WT)) / 2
        source, basis = f"{source} and XRD fraction", f"{basis}, and a mass balance with the XRD fraction"
    if (percent := xrd_percent or mapped_percent) and carbon_wt > 100 * steel["C"] / percent:
        carbon_wt = 100 * steel["C"] / percent
        source, basis = "mass balance", f"which is all the steel's carbon in {percent:.1f} % austenite"
    carbon_wt = max(carbon_wt, steel["C"])
    sentence = f"The retained austenite is taken to hold {carbon_wt:.2f} % C, {basis}."
    return RetainedCarbon(source, steel | {"C": carbon_wt}, sentence)


def _unknown(reason: str) -> RetainedCarbon:
    return RetainedCarbon("unknown", None, f"The retained austenite's carbon is unknown, because {reason}.")
