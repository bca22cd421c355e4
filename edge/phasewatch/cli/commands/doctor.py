"""phasewatch doctor"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from phasewatch.cli.options import any_store, json_option
from phasewatch.errors import Refusal

if TYPE_CHECKING:
    from phasewatch.cli.diagnostics import Finding

COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path, readable=False))
@any_store
@click.option("--config", "config_path", type=click.Path(path_type=Path), help="The daemon's TOML file.")
@click.option("--deep", is_flag=True, help="Read every stored array to find damage. Slow on a large store.")
@json_option
def doctor(
    folders: tuple[Path, ...], store_dir: Path | None, config_path: Path | None, deep: bool, as_json: bool
) -> None:
    """Check folders, disk, store, models and GPU, and say what to do. Exits with 1 on a problem.

    Without FOLDERS, it checks those of the configuration, or else those that the daemon last watched.
    """
    problems = 0
    for finding in _examine(list(folders), store_dir, config_path, deep):
        problems += finding.state == "problem"
        if as_json:
            click.echo(msgspec.json.encode(finding))
            continue
        click.echo(
            f"{click.style(f'{finding.state:8}', COLOURS[finding.state])}{finding.check:8}{finding.detail}"
        )
        if finding.remedy:
            click.echo(f"{'':16}{finding.remedy}")
    raise SystemExit(1 if problems else 0)


def _examine(
    folders: list[Path], store_dir: Path | None, config_path: Path | None, deep: bool
) -> Iterator["Finding"]:
    """One fault does not hide the others."""
    from phasewatch.cli import diagnostics
    from phasewatch.config import load_config
    from phasewatch.models.bundle import STARTER_DIR, load_bundle
    from phasewatch.sheet.read import read_sheet
    from phasewatch.store.health import read_health
    from phasewatch.store.store import Store

    if config_path:
        try:
            config = load_config(config_path)
            folders = folders or [Path(folder) for folder in config.folders]
            store_dir = store_dir or (Path(config.store) if config.store else None)
            if config.samples:
                read_sheet(Path(config.samples))
            yield diagnostics.Finding("config", "ok", f"{config_path} is valid")
        except Refusal as refusal:
            yield diagnostics.Finding("config", "problem", str(refusal))

    yield from diagnostics.check_gpu()
    try:
        if store_dir is None:
            yield from diagnostics.check_model(load_bundle(STARTER_DIR))
            yield diagnostics.Finding("store", "ok", "not checked: name it with --store or --config")
        else:
            yield from diagnostics.check_disk(store_dir.absolute())
            store = Store(store_dir)
            folders = folders or [Path(folder) for folder in read_health(store).folders]
            yield from diagnostics.check_forecast(store)
            yield from diagnostics.check_store_models(store)
            yield from diagnostics.check_daemon(store)
            yield from diagnostics.check_records(store, deep)
    except Refusal as refusal:
        yield diagnostics.Finding("store" if store_dir else "model", "problem", str(refusal))
    for folder in folders:
        yield from diagnostics.check_folder(folder)
