"""The --phase option of `analyze`, `watch` and `backfill`."""

import click

from phasewatch.text import plain_text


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
