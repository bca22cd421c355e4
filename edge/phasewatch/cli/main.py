"""Entry point of phasewatch."""

from phasewatch.cli import commands
from phasewatch.cli.group import Program

main = Program(commands, "Phase fractions and Ms^σ of steel, from EBSD and SEM exports.")
