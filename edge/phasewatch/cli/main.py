"""Entry point of phasewatch."""

import os

from phasewatch.cli import commands
from phasewatch.cli.group import Program

# Our matrices are small, and idle BLAS threads would take cores from the kernels.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
main = Program(commands, "Phase fractions and Ms^σ of steel, from EBSD and SEM exports.")
