"""The commands that act on a store, and those that list what can be acted on."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phasewatch.cli.options import json_option, store_option
from phasewatch.errors import Refusal

if TYPE_CHECKING:
    from phasewatch.samples.contents import Contents
    from phasewatch.samples.field import Field
    from phasewatch.store.writing.store import WritableStore

NAMING = "A SCAN is its file's name, the end of its path, or its id. `phasewatch status SAMPLE` lists them."


@click.command(epilog=NAMING)
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True)
@click.argument("sample")
@store_option
def assign(scans: tuple[str, ...], sample: str, store_dir: Path) -> None:
    """Move scans to a sample, which may be a new one."""
    from phasewatch.operations import filing

    _act(
        store_dir,
        lambda store, contents: [filing.assign(store, each, sample) for each in [*map(contents.find, scans)]],
    )


@click.command(epilog=NAMING)
@click.argument("scan")
@click.option("--reason", required=True, help="Reports give it.")
@store_option
def exclude(scan: str, reason: str, store_dir: Path) -> None:
    """Leave a scan out of its sample's totals."""
    from phasewatch.operations import actions

    _act(store_dir, lambda store, contents: [actions.exclude(store, contents.find(scan), reason)])


@click.command(epilog=NAMING)
@click.argument("scan")
@store_option
def accept(scan: str, store_dir: Path) -> None:
    """Let a partial scan count."""
    from phasewatch.operations import actions

    _act(store_dir, lambda store, contents: [actions.accept(store, _field(contents, scan))])


@click.command()
@click.argument("sample")
@click.argument("values", metavar="COLUMN=VALUE...", nargs=-1, required=True)
@store_option
def composition(sample: str, values: tuple[str, ...], store_dir: Path) -> None:
    """Enter a composition in wt%, or any other column of the sample sheet, as in C=0.2 Mn=1.5 stress_mpa=300.

    What is entered overrules the sheet. An empty value clears its column.
    """
    from phasewatch.operations import filing
    from phasewatch.sheet.read import split_pairs

    _act(store_dir, lambda store, _: [filing.enter(store, sample, split_pairs(" ".join(values)))])


@click.command(epilog=NAMING)
@click.argument("scan")
@click.option("--count", type=click.IntRange(1), default=15, show_default=True, help="How many to list.")
@store_option
def doubtful(scan: str, count: int, store_dir: Path) -> None:
    """List a field's least certain large grains, for `correct`."""
    from phasewatch.rendering.grain_points import central_points, doubtful_grains
    from phasewatch.samples.loading import load_analysis

    store, contents = _open(store_dir)
    analysis = load_analysis(store, _field(contents, scan))
    grains, labelling = analysis.measurement.grains, analysis.labelling
    rows, columns = central_points(grains)
    click.echo("  grain  label       sure, %  area, %     row  column")
    for grain in doubtful_grains(grains, labelling)[:count]:
        name, share = (
            labelling.legend[labelling.code[grain]].name,
            100 * grains.points[grain] / grains.points.sum(),
        )
        sure = 100 * labelling.confidence[grain]
        click.echo(f"{grain:>7}  {name:<10}{sure:>9.0f}{share:>9.2f}{rows[grain]:>8}{columns[grain]:>8}")


@click.command(epilog=NAMING)
@click.argument("scan")
@click.argument("name", required=False)
@click.option(
    "--grain",
    "grains",
    metavar="N...",
    type=click.IntRange(0),
    multiple=True,
    help="Grains by their numbers, as `doubtful` and the grain table give them.",
)
@click.argument("more_grains", metavar="", nargs=-1, type=click.IntRange(0))
@click.option(
    "--point",
    "points",
    type=(int, int),
    multiple=True,
    metavar="ROW COLUMN",
    help="The grain that holds this point, counted from 0.",
)
@click.option(
    "--box",
    "boxes",
    type=(int, int, int, int),
    multiple=True,
    metavar="ROW COLUMN ROW COLUMN",
    help="Exactly the points between two opposite corners, both included.",
)
@click.option(
    "--from",
    "labels",
    metavar="LABELS.tif",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A label image that `map` wrote and you have edited. It needs no NAME.",
)
@store_option
def correct(
    scan: str,
    name: str | None,
    grains: tuple[int, ...],
    more_grains: tuple[int, ...],
    points: tuple[tuple[int, int], ...],
    boxes: tuple[tuple[int, int, int, int], ...],
    labels: Path | None,
    store_dir: Path,
) -> None:
    """Give part of a field a NAME: a constituent, a class or "not steel". Nothing else is renamed."""
    from phasewatch.operations import correcting
    from phasewatch.operations.answers import name_from_text

    has_place = bool(grains or points or boxes)
    if (more_grains and not grains) or (has_place or name if labels else not (has_place and name)):
        raise click.UsageError("Give a NAME with --grain, --point or --box, or give --from alone.")

    def work(store: "WritableStore", contents: "Contents") -> list[int]:
        field = _field(contents, scan)
        if labels:
            return [correcting.correct_from_image(store, field, labels)]
        given = name_from_text(name or "", contents.samples[field.sample].grade.declared)
        return correcting.correct_places(store, field, given, points, grains + more_grains, boxes)

    _act(store_dir, work)


@click.command()
@click.argument("number", type=int, required=False)
@store_option
def undo(number: int | None, store_dir: Path) -> None:
    """Undo the action of that number in `history`, or else the latest."""
    from phasewatch.operations import actions

    _act(store_dir, lambda store, _: [actions.undo(store, number).number])


@click.command()
@click.argument("sample", required=False)
@store_option
@json_option
def history(sample: str | None, store_dir: Path, as_json: bool) -> None:
    """List what users have done to the store, or to one sample."""
    import msgspec

    from phasewatch.rendering.wording import entry_text, full_time
    from phasewatch.text import printable

    _, contents = _open(store_dir)
    if sample and sample not in contents.rows:
        contents.sample(sample)
    entries = [entry for entry in contents.history if sample in (None, entry.sample)]
    if as_json:
        click.echo(msgspec.json.Encoder().encode_lines(entries), nl=False)
    else:
        lines = (
            f"{each.number:>5}  {full_time(each.time)}  {each.user}  {entry_text(each)}" for each in entries
        )
        click.echo("\n".join(map(printable, lines)) or "No action has been taken yet.")


def _open(store_dir: Path) -> tuple["WritableStore", "Contents"]:
    from phasewatch.samples.contents import read_contents
    from phasewatch.store.writing.store import WritableStore

    store = WritableStore(store_dir)
    return store, read_contents(store)


def _field(contents: "Contents", scan: str) -> "Field":
    from phasewatch.samples.field import Field

    if not isinstance(found := contents.find(scan), Field):
        raise Refusal(f"{found.file} is an SEM image, and this needs an EBSD field.")
    return found


def _act(store_dir: Path, work: Callable[["WritableStore", "Contents"], list[int]]) -> None:
    """Carry out actions, then say what they were and how the samples that they changed now stand."""
    from phasewatch.rendering.sample_text import standing_text
    from phasewatch.rendering.wording import entry_text
    from phasewatch.samples.contents import ContentsReader
    from phasewatch.store.writing.store import WritableStore
    from phasewatch.text import printable

    store = WritableStore(store_dir)
    reader = ContentsReader(store)
    before = reader.read()
    numbers = work(store, before)
    after = reader.read()
    lines = [
        f"Action {entry.number}: {entry_text(entry)}" for entry in after.history if entry.number in numbers
    ]
    lines += [standing_text(each) for name, each in after.samples.items() if each != before.samples.get(name)]
    click.echo("\n".join(map(printable, lines)))
