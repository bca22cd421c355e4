"""Small pieces of styled text. None depends on colour alone, and none reads users' text as markup."""

from collections.abc import Callable, Mapping
from itertools import accumulate

from rich.cells import cell_len
from rich.text import Text
from textual.app import active_app

from phasewatch.rendering.colours import CONSTITUENT_COLOURS, CONSTITUENT_LETTERS
from phasewatch.samples.statistics import Estimate
from phasewatch.text import printable

GOOD, BAD, DOUBT, FAINT, ACCENT = "#5fd7a7", "#ff7a70", "#f5c451", "#8f9bb3", "#7fb8ff"
_OUTCOMES = {"pass": ("✔", GOOD), "fail": ("✘", BAD), "undecided": ("?", DOUBT)}


def without_colour() -> bool:
    return active_app.get().no_color


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def path_end(path: str) -> Callable[[int], Text]:
    """A path that loses its beginning, not its end, where there is too little room."""

    def fit(width: int) -> Text:
        text = printable(path)
        if cell_len(text) <= width:
            return Text(text)
        text = text[-width:]
        while cell_len(text) >= width:
            text = text[1:]
        return Text(f"…{text}")

    return fit


def outcome_mark(outcome: str) -> Text:
    sign, colour = _OUTCOMES[outcome]
    return Text(f"{sign} {outcome}", f"bold {colour}")


def named(name: str, signs: Mapping[str, str] = CONSTITUENT_LETTERS) -> Text:
    """A figure's name behind the colour or sign that it has in bars, plots and maps."""
    sign = signs.get(name, " ") if without_colour() or name not in signs else "■"
    return Text.assemble((sign, CONSTITUENT_COLOURS.get(name, "")), " ", name)


def lettered(name: str) -> Text:
    return Text(CONSTITUENT_LETTERS[name], f"bold {CONSTITUENT_COLOURS[name]}")


def stacked_bar(percent: Mapping[str, float] | None) -> Callable[[int], Text]:
    def draw(width: int) -> Text:
        bar = Text()
        for name, reach in zip(percent or {}, accumulate((percent or {}).values()), strict=True):
            sign = CONSTITUENT_LETTERS[name] if without_colour() else "▆"
            bar.append(sign * (round(reach * width / 100) - len(bar)), CONSTITUENT_COLOURS[name])
        return bar

    return draw


def interval_bar(name: str, estimate: Estimate) -> Callable[[int], Text]:
    """A bar out of 100 % that is solid up to the interval, and thin across it."""

    def draw(width: int) -> Text:
        low, high = (
            round(min(max(estimate.mean + side * (estimate.ci95 or 0), 0), 100) * width / 100)
            for side in (-1, 1)
        )
        bar = ("▆" * low + "▂" * (high - low), CONSTITUENT_COLOURS.get(name, FAINT))
        return Text.assemble(bar, ("·" * (width - high), "#394258"))

    return draw
