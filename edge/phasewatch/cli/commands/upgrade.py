"""phasewatch upgrade: bringing a store of an earlier release under today's rules."""

from pathlib import Path

import click

from phasewatch.cli.options import store_option


@click.command()
@store_option
def upgrade(store_dir: Path) -> None:
    """Upgrade a store of an earlier release, and list the samples that it keeps as they were.

    No sample and no fraction changes. Undo a listed action to file that sample by today's rules.
    """
    from phasewatch.operations import upgrade as upgrading
    from phasewatch.samples.contents import ContentsReader
    from phasewatch.store.filing_actions import Keep
    from phasewatch.store.writing.store import WritableStore
    from phasewatch.text import printable

    store = WritableStore(store_dir)
    reader = ContentsReader(store)
    upgrading.upgrade(store, reader)
    kept = [each for each in reader.read().history if isinstance(each.action, Keep) and not each.undone]
    for entry in kept:
        click.echo(printable(f"Action {entry.number}: {entry.text}."))
    advice = " Use `phasewatch undo NUMBER` to file a sample by today's rules." if kept else ""
    click.echo(f"The store is up to date.{advice}")
