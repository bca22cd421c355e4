"""The trial of verdicts: python -m tests.trial [--labs N] [--seed FIRST] [--processes N]."""

import argparse
import multiprocessing
import os

from tests.trial import rates
from tests.trial.lab import run_lab

FIRST_SEED = 100_000
"""Lower seeds were used for tuning."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labs", type=int, default=145)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        # Unlike map, imap reports a lab's fault without waiting for all the others.
        labs = list(pool.imap(run_lab, range(options.seed, options.seed + options.labs)))
    print(*rates.table(labs), sep="\n")


if __name__ == "__main__":
    main()
