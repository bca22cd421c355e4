"""Options that several commands take."""

from pathlib import Path

import click

store_option = click.option(
    "--store",
    "store_dir",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PHASEWATCH_STORE",
    show_envvar=True,
    help="The store's folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
