"""phasewatch-train ms-correction"""

from pathlib import Path

import click

from phasewatch.cli.options import EXISTING_FILE, FILE


@click.command("ms-correction")
@click.argument("table", type=EXISTING_FILE)
@click.option("--out", required=True, type=FILE, help="The .npz to write.")
@click.option("--credit", required=True, help="Whose measurements these are. Kept in the file.")
@click.option("--score/--no-score", default=True, help="Cross-validate by composition first.")
def ms_correction(table: Path, out: Path, credit: str, score: bool) -> None:
    """Remake the learned correction of the physical Ms estimate.

    TABLE is a CSV file with elements in wt%, Ms_K in kelvin and, if known, grain_um.
    """
    from phasewatch_train.ms_sigma.measured_ms import cross_validate, fit_to, read_measured

    measured = read_measured(table)
    if score:
        held_out = cross_validate(measured)
        click.echo(
            f"Held out by composition: MAE {held_out.mae_k:.1f} K "
            f"({held_out.low_alloy_mae_k:.1f} K on low-alloy "
            f"steels), {held_out.coverage_percent:.1f} % inside the interval, "
            f"{held_out.declined_percent:.1f} % of {held_out.rows} rows declined."
        )
    fit_to(measured).save(out, credit)
    click.echo(f"Wrote {out}")
