"""phasewatch ms"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phasewatch.cli.options import json_option

if TYPE_CHECKING:
    from phasewatch.ms_sigma.estimate import MsEstimate


@click.command()
@click.argument("sheet", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--method",
    type=click.Choice(["physical", "olson-cohen"]),
    default="physical",
    show_default=True,
    help="olson-cohen is the baseline of Wang et al. (2022), and needs --database.",
)
@click.option(
    "--database",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CALPHAD .tdb file with Fe, C, Mn and Si.",
)
@json_option
def ms(sheet: Path, method: str, database: Path | None, as_json: bool) -> None:
    """Estimate Ms and Ms^σ for each row of a sample sheet (CSV or xlsx).

    Exits with 1 if a row cannot be read. A row outside the model's range is declined, which is no error.
    """
    import msgspec

    from phasewatch.errors import Refusal
    from phasewatch.ms_sigma.physical import physical_estimates
    from phasewatch.sheet.read import read_sheet

    if (method == "olson-cohen") != (database is not None):
        raise click.UsageError("--method olson-cohen and --database go together.")
    rows = read_sheet(sheet)
    if not rows:
        raise Refusal(f"The sample sheet {sheet.name} has no rows below its header.")
    specimens = [row.specimen for row in rows]
    if database:
        from phasewatch.ms_sigma.olson_cohen import OlsonCohen

        estimates = list(map(OlsonCohen(database).estimate, specimens))
    else:
        estimates = physical_estimates(specimens)

    results = [(row.sample, estimate) for row, estimate in zip(rows, estimates, strict=True)]
    if as_json:
        records = [{"sample": name or None, **msgspec.structs.asdict(estimate)} for name, estimate in results]
        click.echo(msgspec.json.Encoder().encode_lines(records), nl=False)
    else:
        for number, (name, estimate) in enumerate(results, 1):
            click.echo(_paragraph(name or f"(sample {number})", estimate))
        click.echo(
            "Intervals are 95 %. The model is checked against measured Ms, but not against measured Ms^σ."
        )
    if faults := [specimen.fault for specimen in specimens if specimen.fault]:
        raise Refusal(faults[0] + (f" {len(faults)} rows in all cannot be read." if len(faults) > 1 else ""))


def _paragraph(name: str, estimate: "MsEstimate") -> str:
    lines = [f"{' '.join(name.split())}: {estimate.headline}"]
    if estimate.ms_c is not None:
        facts = [f"Ms {estimate.ms_c:.0f} °C", f"{estimate.method} method"]
        if austenite := estimate.austenite_composition:
            main = " ".join(
                f"{austenite[element]:.3g} {element}" for element in ("C", "Mn") if element in austenite
            )
            facts.append(f"austenite {main} ({estimate.austenite_source}), {estimate.grain_um:.3g} µm")
        lines.append("; ".join(facts))
    lines += [*estimate.assumptions, *(f"! {warning}" for warning in estimate.warnings)]
    return "\n  ".join(lines) + "\n"
