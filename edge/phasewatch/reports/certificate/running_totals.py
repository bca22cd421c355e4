"""The report's chart of how the totals settled. It avoids matplotlib, which would double a report's time."""

from collections.abc import Sequence

from phasewatch.rendering.colours import CONSTITUENT_COLOURS
from phasewatch.reports.page import TEMPLATES, render
from phasewatch.samples.statistics import Pooled

LEFT, RIGHT, TOP, BOTTOM = 48, 600, 10, 152
"""The edges of the plotted area, in the template's units."""


def running_totals_svg(totals: Sequence[Pooled]) -> bytes:
    """Draw each constituent's running mean in the band of its interval, from two or more totals."""

    def x_of(fields: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (fields - 1) / (totals[-1].fields - 1), 1)

    def y_of(percent: float) -> float:
        return round(BOTTOM + (TOP - BOTTOM) * min(100, max(0, percent)) / 100, 1)

    curves = []
    for name, colour in CONSTITUENT_COLOURS.items():
        steps = [(x_of(each.fields), each.estimates[name].mean, each.estimates[name].ci95) for each in totals]
        upper, lower = (
            [(x, y_of(mean + side * half)) for x, mean, half in steps if half is not None] for side in (1, -1)
        )
        if any(mean for _, mean, _ in steps):
            curves.append((name, colour, [(x, y_of(mean)) for x, mean, _ in steps], upper + lower[::-1]))
    return render(
        TEMPLATES / "running_totals.svg",
        curves=curves,
        x_ticks=[(each.fields, x_of(each.fields)) for each in totals[:: 1 + len(totals) // 15]],
        y_ticks=[(percent, y_of(percent)) for percent in range(0, 101, 20)],
        left=LEFT,
        right=RIGHT,
        bottom=BOTTOM,
    ).encode()
