"""Each action as the dashboard offers it: what it asks, what it does, and what it says afterwards."""

from collections.abc import Callable, Sequence
from pathlib import Path

from phasewatch.constituents.names import CONSTITUENTS, Constituent
from phasewatch.dashboard.state import StoreApp
from phasewatch.dashboard.widgets.dialogs import Ask, Choose, Confirm
from phasewatch.operations import actions, filing
from phasewatch.rendering.wording import entry_text, full_time
from phasewatch.samples.contents import Contents
from phasewatch.samples.field import Field
from phasewatch.samples.history import Entry
from phasewatch.samples.image import Image
from phasewatch.samples.sample import Sample
from phasewatch.sheet.read import row_pairs, split_pairs


def assign(app: StoreApp, contents: Contents, scan: Field | Image) -> None:
    def work(sample: str) -> str:
        filing.assign(app.store, scan, sample)
        return f"Assigned to {sample}. u undoes it."

    names = sorted({*contents.samples, *contents.rows})
    _ask(
        app,
        f"Assign {scan.file} to which sample?",
        "→ completes a name, and a new name makes a new sample.",
        work,
        names=names,
    )


def exclude_or_include(app: StoreApp, scan: Field | Image) -> None:
    def exclude(reason: str) -> str:
        actions.exclude(app.store, scan, reason)
        return "Excluded. u undoes it."

    def include() -> str:
        actions.include(app.store, scan)
        return f"{scan.file} is no longer excluded."

    if scan.excluded is None:
        _ask(app, f"Why is {scan.file} to be excluded?", "Reports give the reason.", exclude)
    else:
        app.act(include)


def accept(app: StoreApp, field: Field) -> None:
    def work() -> str:
        actions.accept(app.store, field)
        return f"Accepted the partial scan {field.file}. u undoes it."

    app.act(work)


def enter_composition(app: StoreApp, sample: Sample) -> None:
    def work(line: str) -> str:
        filing.enter(app.store, sample.name, split_pairs(line))
        return "Entered. u undoes it."

    now = f"Now: {' '.join(pairs)}." if sample.row and (pairs := row_pairs(sample.row)) else ""
    hint = f"Any column of the sample sheet, as in C=0.2 Mn=1.5 stress_mpa=300 martensite_max=40. {now}"
    _ask(app, f"Composition (wt%) and other values for {sample.name}", hint, work)


def correct(app: StoreApp, field: Field, row: int, column: int, now: str) -> None:
    def work(name: str) -> str:
        actions.correct(app.store, field, row, column, Constituent[name.upper()])
        return f"Named {name}. n shows the next doubtful grain, u undoes."

    question = f"Now {now}. It is:"
    app.push_screen(Choose(question, CONSTITUENTS, lambda name: app.act(lambda: work(name))))


def undo(app: StoreApp, entry: Entry) -> None:
    """It asks first, because the action may be a colleague's, and an undoing cannot be undone."""

    def work() -> str:
        return f"Undone: {actions.undo(app.store, entry.number).text}"

    question = f"Undo what {entry.user} did at {full_time(entry.time)}?"
    app.push_screen(Confirm(question, entry_text(entry), lambda: app.act(work)))


def report(app: StoreApp, sample: Sample) -> None:
    def work(typed: str) -> str:
        from phasewatch.operations.reporting import write_report

        path = (Path.home() / typed[2:] if typed.startswith("~/") else Path(typed)).absolute()
        return f"Report {write_report(app.store, sample.name, path).number} is in {path}"

    name = "".join(letter if letter.isalnum() else "-" for letter in sample.name).strip("-")[:80] or "sample"
    hint = "The store keeps a numbered copy."
    _ask(app, f"Write the report on {sample.name} to which file?", hint, work, value=f"{name}.html")


def _ask(
    app: StoreApp,
    question: str,
    hint: str,
    work: Callable[[str], str],
    value: str = "",
    names: Sequence[str] = (),
) -> None:
    dialog: Ask = Ask(question, hint, lambda answer: app.act(lambda: work(answer), dialog), value, names)
    app.push_screen(dialog)
