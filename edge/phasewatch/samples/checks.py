"""The labeler's error as measured on a lab's own steel: by blind checks, or against measured fractions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, sqrt
from statistics import fmean, stdev

from phasewatch.constituents.names import BAINITE_AND_MARTENSITE, CONSTITUENTS, NOT_STEEL, SteelClass
from phasewatch.constituents.teaching.declared import name_key
from phasewatch.samples.statistics import student_quantile
from phasewatch.store.naming_actions import Name
from phasewatch.store.teaching import Check

LEAST_CHECKS = 30
ADVISED_CHECKS = 150
LEAST_REFERENCES = 3
LEAST_REFERENCE_ERROR_POINTS = 1.0
"""Three measured values may agree with the labeler by luck."""
_NORMAL_QUANTILE = 1.96
_LEAST_SEPARATION = 0.3
"""Below this, the labeler's names say too little about the truth to be carried to another sample."""


@dataclass(frozen=True)
class MeasuredError:
    """In points, to be added to the percentage that was found."""

    bias: float
    """The best estimate."""
    least_bias: float
    most_bias: float
    """These allow for what the checks cannot settle, however many there are."""
    half_width: float
    """Of the 95 % interval of chance, around those two."""


def error_from_checks(
    checks: Sequence[Check],
    figure: str | SteelClass,
    percent: float,
    checked_percent: float,
    grain_percent: float = 0.0,
) -> MeasuredError:
    """Estimate a figure's error from the weighted mean of answer minus label.

    checked_percent is the figure in the checked samples. Where percent differs from it, the error may be the
    same, or may scale with the area of what is missed and of what is falsely named. The result spans both.
    Whole grains are misnamed, so the error also differs by chance between samples. grain_percent is the share
    of one such grain in this sample plus that in the checked ones, or 0 if they are the same.
    """
    weights = [check.answer.question.weight or 0.0 for check in checks]
    steel = fsum(w for w, check in zip(weights, checks, strict=True) if _is_steel(check.answer.name)) or 1.0
    missed = false = may_rise = may_fall = 0.0
    residuals = []
    for weight, check in zip(weights, checks, strict=True):
        share, given = 100 * weight / steel, bool(_is_in(check.label, figure))
        true = None if check.answer.name is None else _is_in(check.answer.name, figure)
        if true is None:  # it may be anything
            may_rise, may_fall = may_rise + share * (not given), may_fall + share * given
            continue
        gained_steel = _is_steel(check.answer.name) - _is_steel(check.label)
        residuals.append(share * (true - given - gained_steel * percent / 100))
        missed, false = missed + share * (true and not given), false + share * (given and not true)
    bias = fsum(residuals)
    # One imaginary error, so that a run without errors does not give a width of zero.
    imaginary = fsum((100 * weight / steel) ** 2 for weight in weights) / len(weights)
    variance = fsum(each**2 for each in residuals) - bias**2 / len(weights) + imaginary
    variance += (missed + false) * grain_percent
    scaled = bias + _change_with_area(missed, false, percent, checked_percent)
    low, high = min(bias, scaled) - may_fall, max(bias, scaled) + may_rise
    return MeasuredError(bias, low, high, _NORMAL_QUANTILE * sqrt(variance))


def is_ever_disputed(checks: Sequence[Check], figure: str) -> bool:
    """Tell whether an answer and its label ever differ on this figure."""
    return any(
        _is_in(check.answer.name, figure) != _is_in(check.label, figure)
        for check in checks
        if check.answer.name
    )


def error_from_references(differences: Sequence[float]) -> MeasuredError:
    """Give Student's prediction interval for one more sample, from measured minus found percentages."""
    count, bias = len(differences), fmean(differences)
    half_width = student_quantile(count - 1, 0.975) * stdev(differences) * sqrt(1 + 1 / count)
    return MeasuredError(bias, bias, bias, max(half_width, LEAST_REFERENCE_ERROR_POINTS))


def _change_with_area(missed: float, false: float, percent: float, checked_percent: float) -> float:
    true = checked_percent + missed - false
    missed_rate, false_rate = missed / max(true, missed, 1.0), false / max(100 - true, false, 1.0)
    separation = max(1 - missed_rate - false_rate, _LEAST_SEPARATION)
    return (percent - checked_percent) * (1 / separation - 1)


def _is_steel(name: Name | None) -> bool:
    return name is None or name.code != NOT_STEEL


def _is_in(name: Name, figure: str | SteelClass) -> bool | None:
    """None where a name gives a class's constituent, but no class."""
    if isinstance(figure, SteelClass):
        if name.code != figure.constituent:
            return False
        return name_key(name.steel_class) == name_key(figure.name) if name.steel_class else None
    members = ("bainite", "martensite") if figure == BAINITE_AND_MARTENSITE else (figure,)
    return name.code != NOT_STEEL and CONSTITUENTS[name.code] in members
