"""phasewatch-train labeler and starter"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phasewatch.cli.options import FILE, FOLDER, store_option
from phasewatch.models.bundle import STARTER_DIR
from phasewatch_train.cli.options import seed_option

if TYPE_CHECKING:
    from phasewatch.models.bundle import Bundle
    from phasewatch_train.labeler.trained import Trained


@click.command()
@store_option
@click.option(
    "--out", metavar="BUNDLE", type=FOLDER, required=True, help="A folder for the model and its report."
)
@click.option(
    "--method",
    type=click.Choice(["anchored", "paper"], case_sensitive=False),
    default="anchored",
    show_default=True,
    help="The paper's method is there for comparison.",
)
@click.option(
    "--codes",
    type=click.IntRange(2, 8),
    default=4,
    show_default=True,
    help="Constituents that the paper's method is told to find.",
)
@click.option(
    "--effort",
    type=click.FloatRange(0.02, 10),
    default=1.0,
    show_default=True,
    help="Scales the length of training.",
)
@seed_option
def labeler(store_dir: Path, out: Path, method: str, codes: int, effort: float, seed: int) -> None:
    """Adapt the labeler to the lab's stored grains. No labels are needed.

    Corrections and measured fractions are used where there are some. The store is not changed.
    """
    from phasewatch.store.store import Store
    from phasewatch_train.bundle_writer import check_destination
    from phasewatch_train.data.lab_grains import store_table
    from phasewatch_train.labeler.adapting import adapt, write_adapted
    from phasewatch_train.labeler.paper_naming import named_paper_model
    from phasewatch_train.progress import progress_bars

    check_destination(out)
    with progress_bars() as progress:
        lab = store_table(Store(store_dir), seed, progress)
        if method == "paper":
            trained = named_paper_model(lab, codes, seed, effort, progress)
        else:
            trained = adapt(lab, seed, effort=effort, progress=progress)
    _announce(write_adapted(out, trained, lab, seed, method), trained, out / "report.html")
    click.echo(
        f"Try it with `phasewatch analyze --model {out}`; use it with `phasewatch-train promote {out}`."
    )


@click.command()
@click.option(
    "--out",
    metavar="BUNDLE",
    type=FOLDER,
    default=STARTER_DIR,
    help="By default the shipped starter is replaced.",
)
@click.option(
    "--maps", type=click.IntRange(10, 100_000), default=24_000, show_default=True, help="Maps to simulate."
)
@click.option("--report", type=FILE, help="Write the training report here.")
@seed_option
def starter(out: Path, maps: int, report: Path | None, seed: int) -> None:
    """Train the labeler that ships with phasewatch, on simulated steels alone."""
    from phasewatch_train.bundle_writer import check_destination
    from phasewatch_train.labeler.starter import train_starter
    from phasewatch_train.progress import progress_bars

    check_destination(out)
    with progress_bars() as progress:
        bundle, trained = train_starter(out, maps, seed, progress)
    _announce(bundle, trained, report)


def _announce(bundle: "Bundle", trained: "Trained", report: Path | None) -> None:
    from phasewatch_train.evaluation.training_report import write_training_report

    described = {"model": bundle.id, **bundle.manifest.provenance, **bundle.manifest.scores}
    facts = {name.replace("_", " ").capitalize(): str(value) for name, value in described.items()}
    for name, value in facts.items():
        click.echo(f"{name + ':':18}{value}")
    if report and trained.history:
        write_training_report(report, trained.history, trained.classifier, trained.spec.classes, facts)
        click.echo(f"{'Report:':18}{report}")
