"""How each sample sheet was read."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from phasewatch.dashboard.marks import DOUBT, plain
from phasewatch.dashboard.screens.base import BACK, COMMON_KEYS, StoreScreen
from phasewatch.errors import Refusal
from phasewatch.samples.contents import Contents

MOST_LINES = 2000


class Sheets(StoreScreen):
    AUTO_FOCUS = "#notes"
    BINDINGS: ClassVar[list[BindingType]] = [BACK, *COMMON_KEYS]

    def __init__(self) -> None:
        super().__init__()
        self._account = Static("Reading…")

    def content(self) -> ComposeResult:
        yield VerticalScroll(self._account, id="notes", classes="panel")

    def show(self, contents: Contents) -> None:
        self.head("sample sheets")
        self._read(contents)

    @work(thread=True, exclusive=True)
    def _read(self, contents: Contents) -> None:
        from phasewatch.rendering.sheet_text import sheet_lines
        from phasewatch.samples.partners import find_partners
        from phasewatch.sheet.read import read_account

        filing = contents.journal.filing
        lines = [f"! {problem}" for problem in filing.problems]
        for file in sorted(file for file, sheet in filing.sheets.items() if not sheet.gone):
            try:
                account = read_account(Path(file))
                lines += ["", file, *sheet_lines(account, find_partners(contents, Path(file), account))]
            except Refusal as refusal:
                lines.append(f"! {refusal} Its rows stay as they were last read.")
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = ["`phasewatch sheet FILE` shows the rest."]
        lines = lines or ["No sample sheet has been found. Save one as samples.csv in a watched folder."]
        text = Text("\n").join(plain(line, DOUBT if line.lstrip().startswith("!") else "") for line in lines)
        self.call_later(self._account.update, text)
