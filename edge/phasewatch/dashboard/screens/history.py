"""Every action that users have taken."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from phasewatch.dashboard import prompts
from phasewatch.dashboard.marks import FAINT, plain
from phasewatch.dashboard.screens.base import BACK, COMMON_KEYS, StoreScreen, key
from phasewatch.dashboard.widgets.dialogs import Tell
from phasewatch.dashboard.widgets.rows import Rows, TableColumn, from_width
from phasewatch.rendering.wording import entry_text, full_time, short_time
from phasewatch.samples.contents import Contents
from phasewatch.samples.history import Entry


class History(StoreScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "open", "read", "Read the whole entry", sign="Enter"),
        key("u", "undo", "undo this one", "Undo the action under the cursor"),
        BACK,
        *(binding for binding in COMMON_KEYS if binding.action != "undo"),
    ]

    def __init__(self) -> None:
        super().__init__()
        columns: list[TableColumn[Entry]] = [
            TableColumn("No.", lambda entry: str(entry.number), 5, right=True),
            TableColumn("Time", lambda entry: short_time(entry.time), 8, shown=range(120)),
            TableColumn("Time", lambda entry: full_time(entry.time), 24, shown=from_width(120)),
            TableColumn("By", lambda entry: entry.user, 8),
            TableColumn("Action", lambda each: plain(entry_text(each), FAINT if each.undone else ""), 40, 1),
        ]
        self._entries = Rows(columns, lambda entry: entry.number, title="Actions, latest first", id="entries")

    def content(self) -> ComposeResult:
        yield self._entries

    def show(self, contents: Contents) -> None:
        self.head("history")
        self._entries.show(
            contents.history[::-1], "No one has assigned, excluded, entered or corrected anything yet."
        )

    def action_open(self) -> None:
        if entry := self._entries.chosen:
            self.app.push_screen(Tell(f"{full_time(entry.time)}, {entry.user}", plain(entry.text)))

    def action_undo(self) -> None:
        if entry := self._entries.chosen:
            prompts.undo(self.dashboard, entry)
