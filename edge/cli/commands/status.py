"""phasewatch status and relabel: a store's totals, and the one command that moves them all."""

from pathlib import Path

import click

from edge.cli.options import json_option, store_option


@click.command()
@click.argument("sample", required=False)
@store_option
@json_option
def status(sample: str | None, store_dir: Path, as_json: bool) -> None:
    """Show each sample's totals, the refused files and the daemon's state; or one SAMPLE's scans."""
    import msgspec

    from edge.samples.lab import read_lab, without_collection
    from edge.samples.status import status_record
    from edge.samples.status_text import overview_lines, sample_lines
    from edge.store.health import read_health
    from edge.store.store import Store

    with without_collection():
        store = Store(store_dir)
        health, lab = (
            read_health(store),
            read_lab(store),
        )  # in this order, an idle daemon's results are all in
        samples = [lab.sample(sample)] if sample else list(lab.samples.values())
        if as_json:
            click.echo(msgspec.json.encode(status_record(lab, health, samples)))
        else:
            click.echo("\n".join(sample_lines(samples[0]) if sample else overview_lines(lab, health)))


@click.command()
@click.argument("sample")
@store_option
def relabel(sample: str, store_dir: Path) -> None:
    """Move a sample to the current models and settings, and show how each fraction changes."""
    from edge.samples import relabelling
    from edge.samples.status_text import relabelled_lines
    from edge.store.store import Store

    done = relabelling.relabel(Store(store_dir), sample)
    click.echo("\n".join(relabelled_lines(done.before, done.after, done.number)))
