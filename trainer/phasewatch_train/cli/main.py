"""Entry point of phasewatch-train."""

from typing import Any

import click

from phasewatch.cli.group import Program
from phasewatch_train.cli import commands


class TrainingProgram(Program):
    """A plain install has this command, but not the libraries that it trains with."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as missing:
            raise click.ClickException(
                f"This needs {missing.name}. Install phasewatch with its train extra: pip install '.[train]'"
            ) from missing


main = TrainingProgram(commands, "Train, judge and promote phasewatch's models. Needs the train extra.")
