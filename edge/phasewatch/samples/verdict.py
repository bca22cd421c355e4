"""Whether a sample meets its limits, allowing for all that is not known about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, FIGURES
from phasewatch.samples.checks import ADVISED_CHECKS
from phasewatch.samples.grade import Limit, Rule
from phasewatch.samples.grain_size import GrainSize
from phasewatch.samples.ranges import Interval, Range
from phasewatch.samples.statistics import MIN_FIELDS

Outcome = Literal["pass", "fail", "undecided"]
RULES: dict[Rule, str] = {
    "guard": (
        "Guard band (ILAC-G8): a result passes if its whole 95 % range is within the limits, and fails if "
        "none of it is."
    ),
    "simple": "Simple acceptance (ILAC-G8): the result alone is compared with the limits, without its range.",
}
_ASK_FOR_CHECKS = f"about {ADVISED_CHECKS} checks would measure it"


@dataclass(frozen=True)
class Findings:
    """What is known of a sample."""

    fields: int
    ranges: Mapping[str, Range] = field(default_factory=dict)
    grain_sizes: Mapping[str, GrainSize] = field(default_factory=dict)
    allows_both_laths: bool = True
    """Whether the grade may hold both bainite and martensite."""
    doubt: str | None = None
    """Why the labeler's names cannot be relied on."""
    is_well_indexed: bool = False
    """Whether austenite and other phases, which the microscope names, can be relied on all the same."""
    unseen_percent: Mapping[str, float] = field(default_factory=dict)
    """Undeclared constituents that nobody has looked at."""


@dataclass(frozen=True)
class LimitResult:
    name: str
    quantity: str
    minimum: float | None
    maximum: float | None
    value: float | None
    """Corrected for a bias that was measured."""
    possible: Interval | None
    """What the figure may really be; None where that cannot be said yet."""
    outcome: Outcome
    reason: str
    """If it is undecided, also what would decide it."""


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    results: tuple[LimitResult, ...]
    rule: Rule
    questions: tuple[str, ...]
    """While there is one, the outcome is undecided. Each says how to settle it."""


def judge(findings: Findings, limits: Sequence[Limit], rule: Rule, questions: Sequence[str] = ()) -> Verdict:
    """Pass if every figure is within its limits, and fail if one is not, as the rule reads that."""
    results = tuple(_result(findings, limit, rule, bool(questions)) for limit in limits)
    outcomes = {result.outcome for result in results}
    outcome: Outcome = "fail" if "fail" in outcomes else "pass" if outcomes == {"pass"} else "undecided"
    return Verdict(outcome, results, rule, tuple(questions))


def _result(findings: Findings, limit: Limit, rule: Rule, has_questions: bool) -> LimitResult:
    found = findings.ranges.get(limit.name) if limit.quantity == "percent" else _size_range(findings, limit)
    possible = None
    outcome: Outcome = "undecided"
    if findings.fields < MIN_FIELDS:
        reason = f"{findings.fields} of at least {MIN_FIELDS} fields"
    elif found is None:
        reason = _why_no_figure(findings, limit)
    elif findings.doubt and not _is_beyond_doubt(findings, limit.name):
        reason = findings.doubt
    else:
        possible, outcome, reason = _decide(findings, found, limit, rule)
        if has_questions and outcome != "undecided":
            outcome, reason = "undecided", f"{reason}, but a question is open"
    value = found.best if found else None
    return LimitResult(
        limit.name, limit.quantity, limit.minimum, limit.maximum, value, possible, outcome, reason
    )


def _is_beyond_doubt(findings: Findings, name: str) -> bool:
    return name == "unresolved" or (findings.is_well_indexed and name in ("austenite", "other"))


def _decide(
    findings: Findings, found: Range, limit: Limit, rule: Rule
) -> tuple[Interval | None, Outcome, str]:
    possible, relied_on = found.possible, found.possible if rule == "guard" else (found.best, found.best)
    unchecked = _unchecked(findings, limit)
    if unchecked and limit.quantity != "percent":
        return None, "undecided", unchecked
    if unchecked:
        whole = findings.ranges[BAINITE_AND_MARTENSITE] if limit.name in FIGURES else found
        possible = relied_on = (0.0, whole.possible[1])
    outcome = _compare(relied_on, limit)
    if outcome == "undecided":
        return possible, outcome, unchecked or _what_would_decide(found, limit)
    if unseen := sum(findings.unseen_percent.values()):
        still = _compare((relied_on[0] - unseen, relied_on[1] + unseen), limit)
        if still != "fail" or limit.quantity != "percent":
            names = " or ".join(findings.unseen_percent)
            why = f"some area looks like {names}, which the grade does not list; answer some questions"
            return possible, "undecided", why
    return possible, outcome, "within the limits" if outcome == "pass" else "outside the limits"


def _unchecked(findings: Findings, limit: Limit) -> str | None:
    """Why simulation alone cannot vouch for a figure."""
    if findings.ranges[limit.name].source != "simulated":
        return None
    if limit.name not in FIGURES:
        return f"the error of a class is unknown; {_ASK_FOR_CHECKS}"
    if limit.name in ("bainite", "martensite") and findings.allows_both_laths:
        return (
            "the split of bainite from martensite is unchecked; declare the grade's constituents, "
            f"or answer about {ADVISED_CHECKS} checks"
        )
    return None


def _what_would_decide(found: Range, limit: Limit) -> str:
    if _compare(found.of_labeler, limit) != "undecided":
        return "more fields may decide it"
    if limit.quantity != "percent":
        return "a limit lies within the error of the method"
    if found.source == "simulated":
        return f"a limit lies within the labeler's simulated error; {_ASK_FOR_CHECKS}"
    sampling = found.possible[1] - found.of_labeler[1]
    if _compare((found.best - sampling, found.best + sampling), limit) == "undecided":
        return "the result is close to a limit; it needs both more checks and more fields"
    return "a limit lies within the labeler's measured error; more checks may decide it"


def _size_range(findings: Findings, limit: Limit) -> Range | None:
    size = findings.grain_sizes.get(limit.name)
    if size is None or not size.is_resolved:
        return None
    if limit.quantity == "grain_um":
        return Range(size.diameter_um, size.range_um(with_sampling=False), size.possible_um, "simulated")
    of_method, possible = size.range_g(with_sampling=False), size.possible_g
    return Range(size.astm_g or 0.0, of_method, possible, "simulated") if of_method and possible else None


def _why_no_figure(findings: Findings, limit: Limit) -> str:
    if limit.quantity == "percent":
        return "the sample was labelled without this class; relabel it"
    if (size := findings.grain_sizes.get(limit.name)) is None:
        return "too few grains to give a size"
    return f"no G: {size.why_no_g}" if size.is_resolved else "many grains are too small for the step"


def _compare(interval: Interval, limit: Limit) -> Outcome:
    low, high = interval
    least = float("-inf") if limit.minimum is None else limit.minimum
    most = float("inf") if limit.maximum is None else limit.maximum
    if high < least or low > most:
        return "fail"
    return "pass" if least <= low and high <= most else "undecided"
