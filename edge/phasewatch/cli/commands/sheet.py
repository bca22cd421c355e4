"""phasewatch sheet"""

from pathlib import Path

import click

from phasewatch.cli.options import json_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def sheet(file: Path, as_json: bool) -> None:
    """Show how each column and row of a sample sheet is read. Nothing is changed.

    Exits with 1 if the sheet or one of its rows cannot be read.
    """
    import msgspec

    from phasewatch.rendering.sheet_text import sheet_lines
    from phasewatch.sheet.read import read_account

    account = read_account(file)
    click.echo(msgspec.json.encode(account) if as_json else "\n".join(sheet_lines(account)))
    if any(row.specimen.fault for row in account.sample_rows):
        raise SystemExit(1)
