"""Options that several of the trainer's commands take."""

import click

seed_option = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
