"""Showing comparisons: in a terminal, as JSON and as a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from phasewatch.constituents.names import CONSTITUENTS
from phasewatch.reports.page import render
from phasewatch_train.evaluation.comparison import Comparison

Rows = list[list[str]]
"""A heading row, then rows that begin with their name."""

NAMING_NOTE = (
    "Methods marked * are trained anew on each steel, are told how many constituents it has, and have their "
    "clusters named in the best way that the truth allows, which with fractions alone can come close by "
    "luck. Ours are told nothing."
)


def records(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {
            "basis": comparison.basis,
            "method": method,
            "fraction_error": score.fraction_error,
            "worst_error": score.worst_error,
            "area_accuracy": score.area_accuracy,
            "error_by_steel": dict(
                zip(comparison.steels, (s.fraction_error for s in score.steels), strict=True)
            ),
            "confusion": {
                true: dict(zip(CONSTITUENTS, row, strict=True))
                for true, row in zip(CONSTITUENTS, score.confusion.tolist(), strict=True)
                if any(row)
            },
        }
        for method, score in comparison.scores.items()
    ]


def print_comparison(comparison: Comparison) -> None:
    console = Console(highlight=False)
    console.print(Text(f"Scored on {comparison.basis}.", "bold"))
    in_use = next(iter(comparison.scores))
    _print_table(console, _summary(comparison))
    if note := _note(comparison):
        console.print(Text(f"{note}\n"))
    if confusion := _confusion(comparison, in_use):
        console.print(Text(f"Confusion of {in_use}, in percent of each true constituent:"))
        _print_table(console, confusion)


def evaluation_page(comparisons: Sequence[Comparison]) -> str:
    sections = [
        {
            "basis": comparison.basis,
            "summary": _summary(comparison),
            "note": _note(comparison),
            "by_steel": _by_steel(comparison),
            "confusions": {method: _confusion(comparison, method) for method in comparison.scores},
        }
        for comparison in comparisons
    ]
    return render(Path(__file__).with_suffix(".html"), sections=sections)


def _summary(comparison: Comparison) -> Rows:
    return [["Method", "Fraction error, points", "Worst steel", "Area right, %"]] + [
        [method, _figure(score.fraction_error, 2), _figure(score.worst_error), _figure(score.area_accuracy)]
        for method, score in comparison.scores.items()
    ]


def _note(comparison: Comparison) -> str:
    return NAMING_NOTE if any(method.endswith("*") for method in comparison.scores) else ""


def _by_steel(comparison: Comparison) -> Rows:
    scores = list(comparison.scores.values())
    if not scores[0].errors:
        return []
    return [["Steel", *map(str, range(1, len(scores) + 1))]] + [
        [steel, *(_figure(score.steels[place].fraction_error) for score in scores)]
        for place, steel in enumerate(comparison.steels)
    ]


def _confusion(comparison: Comparison, method: str) -> Rows:
    confusion = comparison.scores[method].confusion
    if not confusion.any():
        return []
    shown = [
        place for place in range(len(CONSTITUENTS)) if confusion[place].any() or confusion[:, place].any()
    ]
    return [["True \\ named", *(CONSTITUENTS[place] for place in shown)]] + [
        [
            CONSTITUENTS[true],
            *(_figure(100 * confusion[true, named] / confusion[true].sum()) for named in shown),
        ]
        for true in shown
        if confusion[true].any()
    ]


def _figure(value: float | None, decimals: int = 1) -> str:
    return "–" if value is None else f"{value:.{decimals}f}"


def _print_table(console: Console, rows: Rows) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(rows[0]):
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    console.print(table)
