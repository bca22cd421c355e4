"""Every action that users have taken."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from edge.dashboard import prompts
from edge.dashboard.marks import FAINT, plain
from edge.dashboard.screens.base import BACK, COMMON_KEYS, LabScreen, key
from edge.dashboard.widgets.dialogs import Tell
from edge.dashboard.widgets.rows import Column, Rows, from_width
from edge.reports.wording import entry_text, full_time, short_time
from edge.samples.history import Entry
from edge.samples.lab import Lab


class History(LabScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "open", "read", "Read the whole entry", sign="Enter"),
        key("u", "undo", "undo this one", "Undo the action under the cursor"),
        BACK,
        *(binding for binding in COMMON_KEYS if binding.action != "undo"),
    ]

    def __init__(self) -> None:
        super().__init__()
        columns: list[Column[Entry]] = [
            Column("No.", lambda entry: str(entry.number), 5, right=True),
            Column("Time", lambda entry: short_time(entry.time), 8, shown=range(120)),
            Column("Time", lambda entry: full_time(entry.time), 24, shown=from_width(120)),
            Column("By", lambda entry: entry.user, 8),
            Column("Action", lambda each: plain(entry_text(each), FAINT if each.undone else ""), 40, 1),
        ]
        self._entries = Rows(columns, lambda entry: entry.number, title="Actions, latest first", id="entries")

    def content(self) -> ComposeResult:
        yield self._entries

    def show(self, lab: Lab) -> None:
        self.head("history")
        self._entries.show(
            lab.history[::-1], "No one has assigned, excluded, entered or corrected anything yet."
        )

    def action_open(self) -> None:
        if entry := self._entries.chosen:
            self.app.push_screen(Tell(f"{full_time(entry.time)}, {entry.user}", plain(entry.text)))

    def action_undo(self) -> None:
        if entry := self._entries.chosen:
            prompts.undo(self.dashboard, entry)
