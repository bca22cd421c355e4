"""A table that formats only the rows in sight, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from phasewatch.text import printable

Item = TypeVar("Item")
Cell = str | Text | Callable[[int], Text]
"""Plain text, styled text, or something that draws itself at a width."""
GAP = "  "


@dataclass(frozen=True)
class TableColumn(Generic[Item]):
    title: str | Text
    cell: Callable[[Item], Cell]
    width: int
    grow: int = 0
    """Its share of the spare width."""
    right: bool = False
    shown: range = range(10_000)
    """The table's widths at which there is such a column."""


def from_width(width: int) -> range:
    return range(width, 10_000)


class Rows(ScrollView, Generic[Item], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--header", "rows--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Up", show=False),
        Binding("down", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home", "move(-1000000000)", "First", show=False),
        Binding("end", "move(1000000000)", "Last", show=False),
    ]

    class Moved(Message):
        """The user has put the cursor on another row."""

    def __init__(
        self, columns: Sequence[TableColumn[Item]], key: Callable[[Item], Hashable], *, title: str, id: str
    ) -> None:
        super().__init__(id=id, classes="panel")
        self.columns, self.key, self.border_title = columns, key, title
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.when_empty = ""
        self._user_has_moved = False
        self._header_lines = int(any(column.title for column in columns))

    @property
    def chosen(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[Item], when_empty: str = "") -> None:
        """Show these items. The cursor stays on the first row until it is moved, and then on its item."""
        was_at = self.cursor
        if self._user_has_moved and (chosen := self.chosen) is not None:
            wanted = self.key(chosen)
            self.cursor = next((at for at, item in enumerate(items) if self.key(item) == wanted), self.cursor)
        self.items, self.when_empty = items, when_empty
        self.cursor = max(0, min(self.cursor, len(items) - 1))
        self.virtual_size = Size(1, max(len(items), 1) + self._header_lines)
        if self.cursor != was_at:
            self.call_after_refresh(self._scroll_to_cursor)
        self.refresh()

    def action_move(self, rows: int) -> None:
        self._user_has_moved = True
        self.cursor = max(0, min(self.cursor + rows, len(self.items) - 1))
        self._scroll_to_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 1))

    async def on_click(self, event: events.Click) -> None:
        if self.can_focus and (place := event.get_content_offset(self)) and place.y >= self._header_lines:
            self.action_move(self.scroll_offset.y + place.y - self._header_lines - self.cursor)
            if event.chain == 2:
                await self.run_action("screen.open")

    def render_line(self, y: int) -> Strip:
        width, at = self.scrollable_content_region.width, self.scroll_offset.y + y - self._header_lines
        style = self.rich_style
        if y < self._header_lines:
            line = self._line(" ", lambda column: column.title, width)
            style = self.get_component_rich_style("rows--header")
        elif at < len(self.items):
            here = self.can_focus and at == self.cursor
            mark = ("▶" if self.has_focus else "▹") if here else " "
            line = self._line(mark, lambda column: column.cell(self.items[at]), width)
            if here and self.has_focus:
                style = self.get_component_rich_style("rows--cursor")
        else:
            line = Text(f"  {self.when_empty}" if at == 0 else "")
        return Strip(line.render(self.app.console)).apply_style(style).crop_extend(0, width, style)

    def _scroll_to_cursor(self) -> None:
        self.scroll_to_region(
            Region(0, self.cursor, 1, 1 + self._header_lines), animate=False, immediate=True
        )

    def _line(self, mark: str, cell_of: Callable[[TableColumn[Any]], Cell], width: int) -> Text:
        columns = [column for column in self.columns if self.size.width in column.shown]
        spare = max(0, width - sum(column.width + len(GAP) for column in columns))
        shares = sum(column.grow for column in columns) or 1
        cells = []
        for column in columns:
            room, cell = column.width + spare * column.grow // shares, cell_of(column)
            text = (
                Text(printable(cell))
                if isinstance(cell, str)
                else cell(room)
                if callable(cell)
                else cell.copy()
            )
            text.truncate(room, overflow="ellipsis")
            text.align("right" if column.right else "left", room)
            cells.append(Text.assemble(text))
        return Text.assemble(mark, " ", Text(GAP).join(cells))
