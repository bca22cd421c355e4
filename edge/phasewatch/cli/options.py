"""Options that several commands take."""

from functools import partial
from pathlib import Path

import click

from phasewatch.text import plain_text

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

_store_option = partial(
    click.option,
    "--store",
    "store_dir",
    envvar="PHASEWATCH_STORE",
    show_envvar=True,
    help="The store's folder.",
)
store_option = _store_option(type=FOLDER, required=True)
optional_store = _store_option(type=FOLDER)
any_store = _store_option(type=click.Path(path_type=Path, readable=False))
"""For `doctor`, which itself says what is wrong with the path."""
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def _roles(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = (plain_text(value).rpartition("=") for value in values)
    roles = {name.strip(): role.strip().lower() for name, _, role in pairs}
    if "" in roles or not set(roles.values()) <= {"bcc", "fcc", "other"}:
        raise click.BadParameter("write it as NAME=bcc, NAME=fcc or NAME=other.")
    return roles


phase_option = click.option(
    "--phase",
    "phases",
    metavar="NAME=bcc|fcc|other",
    multiple=True,
    callback=_roles,
    help="Say that a phase in the files is ferritic iron, austenite or neither.",
)
