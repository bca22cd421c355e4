"""phasewatch report and export: what leaves the store as files."""

from pathlib import Path

import click

from edge.cli.options import store_option

OUT_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("sample", required=False)
@store_option
@click.option("--out", type=OUT_FILE, metavar="FILE.html", help="Where to write the page.")
@click.option("--number", type=click.IntRange(1), help="Write this earlier report again, exactly as it was.")
@click.option("--list", "listing", is_flag=True, help="List the reports made so far.")
def report(sample: str | None, store_dir: Path, out: Path | None, number: int | None, listing: bool) -> None:
    """Write a sample's report as one HTML page to print and sign. The store keeps it under a number."""
    from edge.refusal import Refusal
    from edge.reports.files import replacing
    from edge.reports.wording import full_time
    from edge.store.snapshots import list_snapshots, load_snapshot
    from edge.store.store import Store
    from edge.store.text import printable

    store = Store(store_dir)
    if listing:
        made = list_snapshots(store, sample)
        lines = (f"{each.number:>5}  {full_time(each.time)}  {printable(each.sample)}" for each in made)
        click.echo("\n".join(lines) or "No report has been made yet.")
        return
    if out and number:
        snapshot, _, html = load_snapshot(store, number)
        if sample not in (None, snapshot.sample):
            raise Refusal(f"Report {number} is on {printable(snapshot.sample)}, not on {sample}.")
        with replacing(out) as draft:
            draft.write_bytes(html.encode())
    elif out and sample:
        from edge.reports.report import write_report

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
    from edge.refusal import Refusal
    from edge.reports import tables
    from edge.reports.files import write_csv
    from edge.reports.wording import counted
    from edge.samples.lab import read_lab
    from edge.store.store import Store

    if out.suffix.lower() in (".xlsx", ".xls"):
        raise Refusal("The table is CSV, which Excel opens. Name the file .csv.")
    store = Store(store_dir)
    lab = read_lab(store)
    if str(out.resolve()) in lab.journal.sheets:
        raise Refusal(f"{out} is this store's sample sheet. Give the table another name.")
    chosen = [lab.sample(name) for name in dict.fromkeys(samples)] or list(lab.samples.values())
    if table == "grains":
        write_csv(out, tables.grain_table(chosen, store))
    else:
        write_csv(out, (tables.sample_table if table == "samples" else tables.field_table)(chosen))
    for damage in lab.damaged:
        click.echo(f"Left out: {damage}", err=True)
    click.echo(
        f"The {table} table of {counted(len(chosen), 'sample')} is in {click.format_filename(out)}.", err=True
    )
