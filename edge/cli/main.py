"""Entry point of phasewatch."""

from edge.cli import commands
from edge.cli.group import Program

main = Program(commands, "Phase fractions and Ms^σ of steel, from EBSD and SEM exports.")
