"""Entry point of phasewatch-train."""

from edge.cli.group import Program
from trainer.cli import commands

main = Program(commands, "Train, judge and promote phasewatch's models. Needs the train extra.")
