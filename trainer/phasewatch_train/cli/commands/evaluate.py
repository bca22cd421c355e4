"""phasewatch-train evaluate"""

from pathlib import Path
from typing import Any

import click
import msgspec

from phasewatch.cli.options import FILE, json_option, store_option
from phasewatch.errors import Refusal
from phasewatch.files import write_file
from phasewatch_train.cli.options import seed_option


@click.command()
@store_option
@click.option(
    "--truth",
    type=click.Path(exists=True, path_type=Path),
    help="A table with a column file or sample, and true percentages under ferrite, bainite and so on. Or a "
    "folder with a NAME.npz for each scan NAME, whose array truth numbers each point's constituent.",
)
@click.option(
    "--model", "bundles", multiple=True, type=click.Path(path_type=Path), help="Score this bundle too."
)
@click.option(
    "--baselines/--no-baselines", default=True, help="Run the paper's method and its six baselines."
)
@click.option("--ablation/--no-ablation", default=True, help="Adapt four times, leaving out a step in turn.")
@click.option(
    "--paper-steps",
    type=click.IntRange(min=1),
    default=3000,
    show_default=True,
    help="For the paper's InfoGAN on each steel. The paper takes 30000.",
)
@seed_option
@click.option("--out", type=FILE, help="Also write this HTML page.")
@json_option
def evaluate(store_dir: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Score the labeler beside the paper's method, its baselines and an ablation of our own steps.

    It is scored on the truth that you give, or else on the lab's held-out corrections and measured fractions,
    or else on a simulated lab. The store is not changed.
    """
    if out and (out.suffix.lower() not in (".html", ".htm") or not out.absolute().parent.is_dir()):
        raise Refusal(f"--out must name an .html file in a folder that exists, which {out} does not.")

    from phasewatch.store.store import Store
    from phasewatch_train.evaluation import evaluation, evaluation_report
    from phasewatch_train.progress import progress_bars

    with progress_bars() as progress:
        comparisons = list(evaluation.evaluate(Store(store_dir), evaluation.Options(**options), progress))
    for comparison in comparisons:
        if as_json:
            for record in evaluation_report.records(comparison):
                click.echo(msgspec.json.encode(record))
        else:
            evaluation_report.print_comparison(comparison)
    if out:
        write_file(out, evaluation_report.evaluation_page(comparisons).encode(errors="replace"))
