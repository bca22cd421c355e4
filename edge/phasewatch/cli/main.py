"""Entry point of phasewatch."""

import atexit
import gc
import os

from phasewatch.cli import commands
from phasewatch.cli.group import Program

# Our matrices are small, and idle BLAS threads would take cores from the kernels.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Libraries and a large store are many objects that are not garbage. Looking through them takes up to a third
# of a command, and at its end the system frees them sooner.
gc.set_threshold(200_000, 20, 100)
atexit.register(gc.freeze)
main = Program(commands, "Phase fractions and Ms^σ of steel, from EBSD and SEM exports.")
