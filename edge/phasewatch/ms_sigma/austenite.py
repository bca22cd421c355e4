"""Which austenite transforms: its composition and size, from the best source that the user has given."""

from dataclasses import dataclass, field

from phasewatch.errors import Refusal
from phasewatch.ms_sigma.partitioning import (
    ANNEAL_RANGE_C,
    a3_c,
    equilibrium_fraction,
    lever_rule,
    why_not_covered,
)
from phasewatch.ms_sigma.specimen import Composition, Specimen

ISLAND_UM = 0.5
GRAIN_UM = 20.0
_USUAL_ANNEAL_C = 700
_CEMENTITE_BELOW_C = 650
_DATABASE_SPREAD_K = 25
_USUAL_MANGANESE_K = 45


@dataclass(slots=True)
class Austenite:
    source: str
    composition: Composition
    fraction: float | None = None
    """At the anneal temperature."""
    lean: Composition | None = None
    """The other end of the range, if manganese has had no time to move."""
    doubt_k: float = 0.0
    """What the partitioning model itself may be out by, in Ms."""
    grain_um: float = GRAIN_UM
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_austenite(specimen: Specimen) -> Austenite:
    """Refuses where the anneal must have enriched the austenite and the model cannot say by how much."""
    if "C" not in specimen.composition and "C" not in specimen.austenite_composition:
        raise Refusal("No carbon content is given. Enter the composition in wt%: C, Mn, Si and so on.")
    austenite = _typed_in(specimen) if specimen.austenite_composition else _from_anneal(specimen)
    if specimen.grain_um is not None:
        austenite.grain_um = specimen.grain_um
    else:
        austenite.grain_um = ISLAND_UM * (GRAIN_UM / ISLAND_UM) ** _coarsening(specimen)
        austenite.assumptions.append(
            f"The austenite size is assumed to be {austenite.grain_um:.2g} µm (grain_um)."
        )
    if "Mn" not in austenite.composition:
        austenite.doubt_k += _USUAL_MANGANESE_K
        austenite.warnings.append("No Mn is given, so it is taken as 0.")
    return austenite


def _typed_in(specimen: Specimen) -> Austenite:
    typed = specimen.austenite_composition
    austenite = Austenite("typed in", {**specimen.composition, **typed})
    rest = "those of the steel"
    if "C" not in typed or ("Mn" not in typed and specimen.composition.get("Mn")):
        try:
            derived = _from_anneal(specimen)
        except Refusal:
            if "C" not in typed:
                raise
            derived = None
        if derived and derived.lean:
            austenite, rest = derived, f"from the {derived.source}"
            austenite.source, austenite.lean = "typed in", derived.lean | typed
            austenite.composition = derived.composition | typed
        else:
            missing = "Mn" if "C" in typed else "C"
            austenite.doubt_k = _DATABASE_SPREAD_K + 15 * austenite.composition.get("Mn", 0)
            austenite.warnings.append(f"No austenite_{missing} is given, so its enrichment is left out.")
    austenite.assumptions.insert(
        0, f"The austenite's {', '.join(typed)} as typed in; other elements are {rest}."
    )
    return austenite


def _from_anneal(specimen: Specimen) -> Austenite:
    steel, anneal_c, percent = specimen.composition, specimen.anneal_c, specimen.austenite_percent
    if percent is None and anneal_c is None:
        warning = (
            "No anneal is given, so the steel is taken as fully austenitised. An intercritical one lowers Ms."
        )
        return Austenite("nominal", steel, warnings=[warning])
    if percent == 100 or (percent is None and anneal_c is not None and anneal_c >= a3_c(steel)):
        return Austenite("nominal", steel, 1.0, assumptions=["The anneal was fully austenitic."])

    too_cold = anneal_c is not None and anneal_c < ANNEAL_RANGE_C[0]
    if reason := f"the anneal is below {ANNEAL_RANGE_C[0]} °C" if too_cold else why_not_covered(steel):
        raise Refusal(
            f"The anneal may leave ferrite, and the partitioning model does not apply: {reason}. "
            "Enter the measured "
            "austenite_C and austenite_Mn, or austenite_percent=100 if the anneal was fully austenitic."
        )
    assumptions, warnings = [], []
    if anneal_c is None:
        anneal_c = _USUAL_ANNEAL_C
        assumptions.append(f"The anneal is assumed to be at {anneal_c} °C (anneal_c).")
    if percent is None:
        source, fraction = "equilibrium", equilibrium_fraction(steel, anneal_c)
        assumptions.append(
            f"Equilibrium at {anneal_c:g} °C gives {fraction:.0%} austenite, without cementite."
        )
    else:
        source, fraction = "lever rule", percent / 100
        assumptions.append(
            f"Lever rule from {percent:g}% austenite at the anneal (retained plus fresh martensite)."
        )
    enriched = lever_rule(steel, fraction, anneal_c)
    assumptions.append("The interval reaches up to the case in which only carbon has moved.")
    doubt_k = _DATABASE_SPREAD_K * min(1, 2 * (1 - fraction))
    if anneal_c < _CEMENTITE_BELOW_C:
        doubt_k *= 2
        warnings.append(
            f"Below {_CEMENTITE_BELOW_C} °C cementite holds some of the carbon, so Ms may be higher."
        )
    elif anneal_c > ANNEAL_RANGE_C[1]:
        doubt_k *= 2
        warnings.append(f"Partitioning is extrapolated above {ANNEAL_RANGE_C[1]} °C.")
    lean = {**steel, "C": enriched["C"]}
    return Austenite(source, enriched, fraction, lean, doubt_k, assumptions=assumptions, warnings=warnings)


def _coarsening(specimen: Specimen) -> float:
    """0 for intercritical islands and 1 for full grains, with a ramp so that Ms does not jump at A3."""
    if specimen.anneal_c is not None and specimen.composition:
        share = (specimen.anneal_c - a3_c(specimen.composition) + 20) / 80
    else:
        share = 0 if specimen.austenite_composition and specimen.austenite_percent is None else 1
    if specimen.austenite_percent is not None:
        share = min(share, (specimen.austenite_percent - 80) / 20)
    return min(1, max(0, share))
