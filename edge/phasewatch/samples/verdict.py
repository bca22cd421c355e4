"""Whether a sample meets its limits, allowing for all that is not known about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, BCC_CONSTITUENTS
from phasewatch.samples.statistics import MIN_FIELDS, Pooled

Outcome = Literal["pass", "fail", "undecided"]
Limits = Mapping[str, tuple[float | None, float | None]]
"""A figure's name to its least and greatest allowed percent."""


@dataclass(frozen=True)
class Check:
    name: str
    minimum: float | None
    maximum: float | None
    possible: tuple[float, float] | None
    """The percentages that the figure may really have; None where that cannot be said yet."""
    outcome: Outcome
    reason: str


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    checks: tuple[Check, ...]


def judge(pooled: Pooled | None, limits: Limits, labelling_error_points: float | None) -> Verdict | None:
    """Pass if every figure is surely within its limits, fail if one is surely not. None without limits."""
    checks = tuple(_check(pooled, name, *pair, labelling_error_points) for name, pair in limits.items())
    if not checks:
        return None
    outcomes = {check.outcome for check in checks}
    return Verdict("fail" if "fail" in outcomes else "pass" if outcomes == {"pass"} else "undecided", checks)


def labelling_allowance(pooled: Pooled, name: str, labelling_error_points: float | None) -> float | None:
    """The labeler's error as it bears on one figure: not on what the indexed phase names."""
    labelled_percent = sum(pooled.estimates[constituent].mean for constituent in BCC_CONSTITUENTS)
    if name not in (*BCC_CONSTITUENTS, BAINITE_AND_MARTENSITE) or not labelled_percent:
        return 0.0
    return None if labelling_error_points is None else min(labelling_error_points, labelled_percent)


def _check(
    pooled: Pooled | None, name: str, minimum: float | None, maximum: float | None, error_points: float | None
) -> Check:
    if pooled is None or pooled.fields < MIN_FIELDS:
        reason = f"{pooled.fields if pooled else 0} of at least {MIN_FIELDS} fields"
        return Check(name, minimum, maximum, None, "undecided", reason)
    labelling = labelling_allowance(pooled, name, error_points)
    if labelling is None:
        return Check(name, minimum, maximum, None, "undecided", "the model states no error of its own")

    estimate = pooled.estimates[name]
    unresolved = 0.0 if name == "unresolved" else pooled.estimates["unresolved"].mean

    def possible(sampling: float) -> tuple[float, float]:
        # Added, not combined in squares: a labeler's error is a bias that all fields share.
        margin = sampling + labelling
        return max(0.0, estimate.mean - margin), min(100.0, estimate.mean + margin + unresolved)

    now = possible(100.0 if estimate.ci95 is None else estimate.ci95)
    outcome = _compare(now, minimum, maximum)
    if outcome != "undecided":
        reason = "within the limits" if outcome == "pass" else "outside the limits"
    elif _compare(possible(0.0), minimum, maximum) != "undecided":
        reason = "more fields may decide it"
    else:
        reason = (
            f"a limit lies within the {'labelling error' if labelling >= unresolved else 'unresolved area'}"
        )
    return Check(name, minimum, maximum, now, outcome, reason)


def _compare(possible: tuple[float, float], minimum: float | None, maximum: float | None) -> Outcome:
    low, high = possible
    least, most = minimum or 0.0, 100.0 if maximum is None else maximum
    if high < least or low > most:
        return "fail"
    return "pass" if least <= low and high <= most else "undecided"
