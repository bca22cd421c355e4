"""A sample's fractions, one to a row."""

from collections.abc import Sequence

from rich.text import Text

from phasewatch.dashboard.marks import interval_bar, named, outcome_mark
from phasewatch.dashboard.widgets.rows import Rows, TableColumn
from phasewatch.rendering.wording import labelling_text, limits_text, margin_text, percent_text
from phasewatch.samples.summary import FigureRow


def _limits(row: FigureRow) -> Text:
    if row.check is None:
        return Text()
    return Text.assemble(
        outcome_mark(row.check.outcome)[:2], limits_text(row.check.minimum, row.check.maximum)
    )


class Fractions(Rows[FigureRow], can_focus=False):
    def __init__(self, *, bars: range = range(10_000), more: Sequence[TableColumn[FigureRow]] = ()) -> None:
        columns: list[TableColumn[FigureRow]] = [
            TableColumn("", lambda row: named(row.name), 20),
            TableColumn("", lambda row: interval_bar(row.name, row.estimate), 8, grow=1, shown=bars),
            TableColumn("%", lambda row: percent_text(row.estimate.mean), 5, right=True),
            TableColumn("95 % CI", lambda row: margin_text(row.estimate.ci95), 7),
            TableColumn("Labeler", lambda row: labelling_text(row.labelling_error_points), 7),
            TableColumn("Limits", _limits, 12),
            *more,
        ]
        super().__init__(columns, lambda row: row.name, title="Fractions", id="fractions")
