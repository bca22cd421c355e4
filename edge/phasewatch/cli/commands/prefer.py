"""phasewatch prefer: choosing the version of a field that counts."""

from pathlib import Path

import click

from phasewatch.cli.options import store_option


@click.command(epilog="A SCAN is its file's name, the end of its path, or its id.")
@click.argument("scan")
@store_option
def prefer(scan: str, store_dir: Path) -> None:
    """Let this version of a field count, or this scan of an area that was scanned twice."""
    from phasewatch.operations import filing
    from phasewatch.rendering.sample_text import standing_text
    from phasewatch.rendering.wording import entry_text
    from phasewatch.samples.contents import read_contents
    from phasewatch.store.writing.store import WritableStore
    from phasewatch.text import printable

    store = WritableStore(store_dir)
    number = filing.prefer(store, scan)
    contents = read_contents(store)
    entry = next(each for each in contents.history if each.number == number)
    click.echo(printable(f"Action {number}: {entry_text(entry)}"))
    if entry.sample:
        click.echo(printable(standing_text(contents.sample(entry.sample))))
