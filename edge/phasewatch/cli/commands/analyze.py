"""phasewatch analyze"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phasewatch.cli.options import json_option

if TYPE_CHECKING:
    from phasewatch.settings import Settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path)
)
@json_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for each file's pictures, labels as TIFF and grain table.",
)
@click.option(
    "--model",
    "models",
    metavar="BUNDLE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A labeler to use in place of the starter, or an Ms^σ model.",
)
@click.option("--samples", type=FILE, help="A sample sheet, for Ms^σ and the scale of images.")
@click.option("--grain-angle", type=float, metavar="DEGREES", help="What separates two grains.  [default: 5]")
@click.option(
    "--phase",
    "phases",
    metavar="NAME=bcc|fcc|other",
    multiple=True,
    help="Say that a phase in the files is ferritic iron, austenite or neither.",
)
@click.option("--config", "config_file", type=FILE, help="The daemon's TOML file, for the same settings.")
def analyze(
    paths: tuple[Path, ...],
    as_json: bool,
    out: Path | None,
    models: tuple[Path, ...],
    samples: Path | None,
    grain_angle: float | None,
    phases: tuple[str, ...],
    config_file: Path | None,
) -> None:
    """Analyse EBSD exports and SEM images, or all that are in folders. Nothing is stored.

    Goes on after a bad file, and exits with 1 if any was refused.
    """
    import msgspec

    from phasewatch.cli.analyze_inputs import gather_inputs, output_stems
    from phasewatch.cli.analyzer import Analyzer
    from phasewatch.config import load_config
    from phasewatch.errors import Refusal

    config = load_config(config_file)
    analyzer = Analyzer(models, _settings(config.analysis, grain_angle, phases), samples or config.samples)
    inputs = gather_inputs(paths)
    files = [each.path for each in inputs]
    stems = {path: out / stem for path, stem in output_stems(files).items()} if out else {}
    states: list[str] = []

    def records() -> Iterator[dict[str, Any] | None]:
        for each in inputs:
            if record := analyzer.record(each, stems.get(each.path)):
                states.append(record["state"])
            yield record

    if as_json:
        for record in filter(None, records()):
            click.echo(msgspec.json.encode(record))
    else:
        _print_table(files, records(), analyzer.labeler.bundle.manifest.scores.get("fraction_error"))
        if out and set(states) - {"refused"}:
            click.echo(f"Pictures and tables are in {click.format_filename(out)}.")
    if not states:
        raise Refusal("None of these files is an EBSD export or an SEM image.")
    if refused := states.count("refused"):
        raise Refusal(f"Files refused: {refused} of {len(states)}.")


def _settings(base: "Settings", grain_angle: float | None, phases: tuple[str, ...]) -> "Settings":
    import msgspec

    from phasewatch.settings import Settings

    roles = {
        name.strip(): role.strip().lower() for name, _, role in (each.rpartition("=") for each in phases)
    }
    if "" in roles or not set(roles.values()) <= {"bcc", "fcc", "other"}:
        raise click.BadParameter("write it as NAME=bcc, NAME=fcc or NAME=other.", param_hint="--phase")
    angle = base.grain_angle_deg if grain_angle is None else grain_angle
    try:
        return msgspec.convert({"grain_angle_deg": angle, "phases": {**base.phases, **roles}}, Settings)
    except msgspec.ValidationError as error:
        raise click.BadParameter(str(error).partition(" - at")[0], param_hint="--grain-angle") from error


def _print_table(
    files: list[Path], records: Iterator[dict[str, Any] | None], error_points: float | None
) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from phasewatch.cli.analyze_table import Listing

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    listing = Listing(files, console.width if console.is_terminal else 200)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    quiet = len(files) < 2 or not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=quiet) as progress:
        for record in filter(None, progress.track(records, len(files), description="Analysing")):
            console.print("\n".join(listing.lines(record)))
    for line in listing.footer(error_points):
        console.print(line)
