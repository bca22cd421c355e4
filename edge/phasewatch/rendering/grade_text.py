"""A grade and its limits in words."""

from collections.abc import Iterator, Sequence

from phasewatch.rendering.wording import limits_text, range_text
from phasewatch.samples.grade import Grade, Limit
from phasewatch.samples.sample import Sample
from phasewatch.samples.verdict import RULES, LimitResult
from phasewatch.text import listed

_QUANTITIES = {"percent": ("", " %"), "grain_um": (" grain size", " µm"), "g": (" grain size number G", "")}


def limit_text(limit: Limit | LimitResult) -> str:
    what, unit = _QUANTITIES[limit.quantity]
    return f"{limit.name}{what} {limits_text(limit.minimum, limit.maximum)}{unit}"


def result_text(result: LimitResult) -> str:
    """Say how a figure stands against its limits, and what would decide it."""
    possible = f", may be {range_text(result.possible, result.quantity)}" if result.possible else ""
    return f"{result.outcome.title()}: {limit_text(result)}{possible}: {result.reason}."


def answer_counts(members: Sequence[Sample]) -> tuple[int, int]:
    """Count the teaching answers and the checks on these samples."""
    kinds = [given.answer.question.is_check for each in members for f in each.fields for given in f.answers]
    return len(kinds) - sum(kinds), sum(kinds)


def grade_facts(grade: Grade, members: Sequence[Sample]) -> Iterator[tuple[str, str]]:
    """Describe a grade, as headings with their text."""
    yield "Constituents", grade.declared.text.replace(",", ", ") if grade.declared else "any"
    yield "Limits", "; ".join(map(limit_text, grade.limits)) or "none"
    if own := [each.name for each in members if each.grade.limits != grade.limits]:
        yield "Own limits", listed(own)
    yield "Decision", RULES[grade.rule]
    yield "Samples", listed([each.name for each in members]) or "none yet"
    yield "Taught by", "{} answers and {} checks".format(*answer_counts(members))
    numbers = [given.number for each in members for field in each.fields for given in field.answers]
    if behind := [each for each in members if each.behind or _taught_to(each) < max(numbers, default=0)]:
        yield "To relabel", listed([each.name for each in behind])
    yield from (("Open question", question) for question in grade.questions)


def _taught_to(sample: Sample) -> float:
    if sample.method is None:
        return float("inf")
    return sample.method.teaching.as_of if sample.method.teaching else 0
