"""The numbered records of what users, and phasewatch on their behalf, have decided.

They are stored for good: a field is never renamed, and a new one has a default.
"""

import getpass
import os
import time
from typing import Any

import msgspec

from edge.constituents.names import Constituent
from edge.settings import Settings
from edge.store.records import Place
from edge.store.store import Store, numbered


class Method(msgspec.Struct, frozen=True, gc=False):
    """What must be equal for fields to be pooled."""

    model: str
    settings: Settings


class _Action(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Assign(_Action, frozen=True):
    measurement: str
    sample: str


class Exclude(_Action, frozen=True):
    measurement: str
    reason: str


class Accept(_Action, frozen=True):
    """Let a partial scan count."""

    measurement: str


class Correct(_Action, frozen=True):
    """Name the grain that holds a point. Grain numbers change with the settings; points do not."""

    measurement: str
    row: int
    column: int
    constituent: Constituent


class Enter(_Action, frozen=True):
    """Values typed over the sample's row of the sheet, as "column=value"."""

    sample: str
    pairs: tuple[str, ...]


class Relabel(_Action, frozen=True):
    sample: str
    method: Method
    cnn: str | None


class Undo(_Action, frozen=True):
    number: int


class Found(_Action, frozen=True):
    """A stored export has turned up in another place."""

    measurement: str
    place: Place
    left: tuple[Place, ...] = ()
    """Its former places that were empty by then: it was moved, not copied."""


class Hold(_Action, frozen=True):
    """Samples stay with these models even if their first field or picture leaves."""

    methods: dict[str, Method]
    cnns: dict[str, str | None]


class Sheet(_Action, frozen=True):
    """The rows of a sample sheet that have changed, by sample. None is a row that was removed."""

    file: str
    given: bool
    """Named by the user rather than found in a watched folder."""
    rows: dict[str, dict[str, Any] | None]


class Configure(_Action, frozen=True):
    name_patterns: tuple[str, ...] = ()
    settings: Settings = msgspec.field(default_factory=Settings)


UserAction = Assign | Exclude | Accept | Correct | Enter | Relabel
Action = UserAction | Undo | Found | Hold | Sheet | Configure


class ActionRecord(msgspec.Struct, frozen=True):
    number: int
    time: float
    user: str
    action: Action


def record_action(store: Store, action: Action) -> int:
    with store.stage() as staged, store.lock():
        record = ActionRecord(store.next_number("actions"), time.time(), _user(), action)
        store.publish(staged, "actions", numbered(record.number), {"record": record})
    return record.number


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())
