"""The models in use, and what a waiting one would change."""

from collections import Counter
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from phasewatch.dashboard.marks import DOUBT, path_end, plain
from phasewatch.dashboard.screens.base import BACK, COMMON_KEYS, StoreScreen
from phasewatch.dashboard.widgets.rows import Rows, TableColumn
from phasewatch.samples.contents import Contents
from phasewatch.text import counted

Change = tuple[str, dict[str, float]]


def _shifts(change: Change) -> str:
    shifts = sorted(change[1].items(), key=lambda shift: -abs(shift[1]))
    return ", ".join(f"{name} {points:+.1f}" for name, points in shifts if abs(points) >= 0.05) or "none"


class Models(StoreScreen):
    BINDINGS: ClassVar[list[BindingType]] = [BACK, *COMMON_KEYS]

    def __init__(self) -> None:
        super().__init__()
        columns: list[TableColumn[Change]] = [
            TableColumn("Sample", lambda change: path_end(change[0]), 16, grow=1),
            TableColumn("Change in points", _shifts, 50, grow=4),
        ]
        title = "What the waiting model would change, if a sample were relabelled"
        self._changes = Rows(columns, lambda change: change[0], title=title, id="changes")
        self._facts = Static(id="facts")

    def content(self) -> ComposeResult:
        yield from (self._facts, self._changes)

    def show(self, contents: Contents) -> None:
        self.head("models")
        health, candidates = self.dashboard.health, self.dashboard.candidates
        lines = [plain(f"New samples get {health.model}.")] if health and health.model else []
        lines += [plain(f"Runner: {health.runner}")] if health and health.runner else []
        used = Counter(sample.model for sample in contents.samples.values() if sample.model)
        lines += [
            plain(f"{model} labels {counted(count, 'sample')}.") for model, count in used.most_common(5)
        ]
        for candidate in candidates:
            lines += [
                Text(),
                plain(f"{candidate.model} is waiting.", f"bold {DOUBT}"),
                plain(candidate.summary),
            ]
            lines += [plain(f"Its report: {candidate.report}")] if candidate.report else []
        if candidates:
            lines.append(
                Text("`phasewatch-train promote` gives it to new samples. Existing ones keep their model.")
            )
        self._facts.update(Text("\n").join(lines))
        changes = [change for candidate in candidates for change in candidate.changes.items()]
        changes.sort(key=lambda change: -sum(map(abs, change[1].values())))
        self._changes.show(changes, "No change was worked out." if candidates else "No model is waiting.")
