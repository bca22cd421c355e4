"""phasewatch report and export: what leaves the store as files."""

from pathlib import Path

import click

from phasewatch.cli.options import store_option

OUT_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("sample", required=False)
@store_option
@click.option("--out", type=OUT_FILE, metavar="FILE.html", help="Where to write the page.")
@click.option("--number", type=click.IntRange(1), help="Write this earlier report again, exactly as it was.")
@click.option("--list", "listing", is_flag=True, help="List the reports made so far.")
def report(sample: str | None, store_dir: Path, out: Path | None, number: int | None, listing: bool) -> None:
    """Write a sample's report as one HTML page to print and sign. The store keeps it under a number."""
    from phasewatch.errors import Refusal
    from phasewatch.files import write_file
    from phasewatch.rendering.wording import full_time
    from phasewatch.store.snapshots import list_snapshots, load_snapshot
    from phasewatch.store.writing.store import WritableStore
    from phasewatch.text import printable

    store = WritableStore(store_dir)
    if listing:
        made = list_snapshots(store, sample)
        lines = (f"{each.number:>5}  {full_time(each.time)}  {printable(each.sample)}" for each in made)
        click.echo("\n".join(lines) or "No report has been made yet.")
        return
    if out and number:
        snapshot, _, html = load_snapshot(store, number)
        if sample not in (None, snapshot.sample):
            raise Refusal(f"Report {number} is on {printable(snapshot.sample)}, not on {sample}.")
        write_file(out, html.encode())
    elif out and sample:
        from phasewatch.operations.reporting import write_report

        snapshot = write_report(store, sample, out)
    else:
        raise click.UsageError("Give --out, and either a SAMPLE or the --number of an earlier report.")
    click.echo(
        f"Report {snapshot.number}, on {printable(snapshot.sample)}, is in {click.format_filename(out)}."
    )


@click.command()
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
@store_option
@click.option("--out", type=OUT_FILE, required=True, metavar="FILE.csv", help="Where to write the table.")
@click.option(
    "--table",
    type=click.Choice(["samples", "fields", "grains"]),
    default="samples",
    show_default=True,
    help="What a row stands for.",
)
def export(samples: tuple[str, ...], store_dir: Path, out: Path, table: str) -> None:
    """Write a CSV table of all samples, or of those named."""
    from phasewatch.errors import Refusal
    from phasewatch.rendering.wording import counted
    from phasewatch.reports import tables
    from phasewatch.reports.csv_file import write_csv
    from phasewatch.samples.contents import read_contents
    from phasewatch.store.store import Store

    if out.suffix.lower() in (".xlsx", ".xls"):
        raise Refusal("The table is CSV, which Excel opens. Name the file .csv.")
    store = Store(store_dir)
    contents = read_contents(store)
    if str(out.resolve()) in contents.journal.filing.sheets:
        raise Refusal(f"{out} is this store's sample sheet. Give the table another name.")
    chosen = [contents.sample(name) for name in dict.fromkeys(samples)] or list(contents.samples.values())
    if table == "grains":
        write_csv(out, tables.grain_table(chosen, store))
    else:
        write_csv(out, (tables.sample_table if table == "samples" else tables.field_table)(chosen))
    for damage in contents.damaged:
        click.echo(f"Left out: {damage}", err=True)
    click.echo(
        f"The {table} table of {counted(len(chosen), 'sample')} is in {click.format_filename(out)}.", err=True
    )
