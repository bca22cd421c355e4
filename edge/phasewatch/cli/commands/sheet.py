"""phasewatch sheet"""

from pathlib import Path

import click

from phasewatch.cli.options import FILE, FOLDER, json_option


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--store",
    "store_dir",
    type=FOLDER,
    help="Also list the rows that match no sample of this store, and its samples that have no row.",
)
@json_option
def sheet(file: Path, store_dir: Path | None, as_json: bool) -> None:
    """Show how each column and row of a sample sheet is read. Nothing is changed.

    Exits with 1 if the sheet or one of its rows cannot be read.
    """
    import msgspec

    from phasewatch.rendering.sheet_text import sheet_lines
    from phasewatch.sheet.read import read_account

    account, partners = read_account(file), None
    if store_dir:
        from phasewatch.samples.contents import read_contents
        from phasewatch.samples.partners import find_partners
        from phasewatch.store.store import Store

        partners = find_partners(read_contents(Store(store_dir)), file, account)
    if as_json:
        click.echo(msgspec.json.encode({**msgspec.structs.asdict(account), "partners": partners}))
    else:
        click.echo("\n".join(sheet_lines(account, partners)))
    if any(row.specimen.fault for row in account.sample_rows):
        raise SystemExit(1)
