"""The two Ms^σ figures in words, the same in the terminal and on paper."""

from typing import NamedTuple

from phasewatch.ms_sigma.estimate import MsEstimate
from phasewatch.ms_sigma.figures import MsFigures
from phasewatch.ms_sigma.retained import RetainedAustenite

INDICATIVE = (
    "The retained-austenite Ms^σ is the temperature at which the stress that transforms the austenite equals "
    "the yield stress. The estimate is indicative: its constants and its interval are judgement, unchecked "
    "against measurement, and it decides no verdict."
)
UNCHECKED_ANNEAL = (
    "Intervals for the austenite at the anneal are 95 %. That model is checked against measured Ms, "
    "but not against measured Ms^σ."
)


class MsSection(NamedTuple):
    """One of the two figures, with all that is said about it."""

    headline: str
    facts: list[str]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]


def ms_sections(figures: MsFigures) -> list[MsSection]:
    """Describe each figure, or why there is none. The one that the sample's row asks for comes first."""
    anneal, retained = figures.anneal, figures.retained
    headline = figures.anneal_headline
    if headline == anneal.headline and anneal.method == "none":
        headline = "Austenite at the anneal: no estimate"
    sections = [MsSection(headline, _anneal_facts(anneal), anneal.assumptions, anneal.warnings)]
    if figures.retained_headline or figures.why_no_retained:
        why_none = (figures.why_no_retained,) if figures.why_no_retained else ()
        section = MsSection(
            figures.retained_headline or "Retained austenite: no estimate",
            _retained_facts(retained) if retained else [],
            retained.assumptions if retained else why_none,
            retained.warnings if retained else (),
        )
        sections.insert(0 if figures.kind == "retained" and figures.retained_headline else 1, section)
    return sections


def ms_caveats(every: list[MsFigures]) -> list[str]:
    """Say once how far each kind of figure among these can be trusted."""
    has_anneal = any(each.anneal.method != "none" and each.anneal.md30_c is None for each in every)
    return [INDICATIVE] * any(each.retained for each in every) + [UNCHECKED_ANNEAL] * has_anneal


def anneal_cell(figures: MsFigures) -> str:
    """Give the figure of the anneal for a narrow column, such as "287 @-102" (MPa), "Ms 279" or "Md30 2"."""
    anneal = figures.anneal
    if anneal.md30_c is not None:
        return f"Md30 {round(anneal.md30_c)}"
    if anneal.ms_sigma_c is not None:
        return f"{round(anneal.ms_sigma_c)} @{anneal.stress_mpa:.0f}"
    return "" if anneal.ms_c is None else f"Ms {round(anneal.ms_c)}"


def retained_cell(figures: MsFigures) -> str:
    """Give the retained austenite's figure for a narrow column, such as "8 indicative" or "12 measured"."""
    return "" if figures.retained_c is None else f"{round(figures.retained_c)} {figures.retained_basis}"


def _anneal_facts(anneal: MsEstimate) -> list[str]:
    if anneal.method == "none" or anneal.md30_c is not None:
        return []
    facts = [f"{anneal.method} method" + (f" ({anneal.model})" if anneal.model else "")]
    if anneal.ms_sigma_c is not None and anneal.ms_c is not None:
        facts.append(f"Ms {round(anneal.ms_c)} °C")
    if austenite := anneal.austenite_composition:
        main = " ".join(
            f"{austenite[element]:.3g} {element}" for element in ("C", "Mn") if element in austenite
        )
        facts.append(f"austenite {main} ({anneal.austenite_source}), {anneal.grain_um:.3g} µm")
    line = "; ".join(facts)
    return [f"{line[0].upper()}{line[1:]}."]


def _retained_facts(retained: RetainedAustenite) -> list[str]:
    if retained.spread_c is None or retained.film_share is None:
        return []
    low_c, high_c = map(round, retained.spread_c)
    film_percent = round(100 * retained.film_share)
    error = (
        "One field gives no error between fields."
        if retained.standard_error_k is None
        else f"The standard error between {retained.fields} fields is {retained.standard_error_k:.1f} K."
    )
    return [
        f"From size and orientation only, 80 % of the austenite lies at {low_c} to {high_c} °C, "
        f"in {retained.load_direction}. {error}",
        f"The mean width in the maps is {retained.width_um:.2g} µm. "
        f"{film_percent} % of the austenite is film, and {100 - film_percent} % is blocky.",
    ]
