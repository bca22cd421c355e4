"""The numbered records of what users, and phasewatch on their behalf, have decided.

They are stored for good: a field is never renamed, and a new one has a default.
"""

from typing import Any

import msgspec

from phasewatch.constituents.names import Constituent
from phasewatch.settings import Settings
from phasewatch.store.records import Place


class Method(msgspec.Struct, frozen=True, gc=False):
    """What must be equal for fields to be pooled."""

    model: str
    settings: Settings


class _Action(msgspec.Struct, frozen=True, tag_field="kind"):
    """Each action states its own tag, so that its class can be renamed."""


class Assign(_Action, frozen=True, tag="assign"):
    measurement: str
    sample: str


class Exclude(_Action, frozen=True, tag="exclude"):
    measurement: str
    reason: str


class Accept(_Action, frozen=True, tag="accept"):
    """Let a partial scan count."""

    measurement: str


class Correct(_Action, frozen=True, tag="correct"):
    """Name the grain that holds a point. Grain numbers change with the settings; points do not."""

    measurement: str
    row: int
    column: int
    constituent: Constituent


class Enter(_Action, frozen=True, tag="enter"):
    """Values typed over the sample's row of the sheet, as "column=value"."""

    sample: str
    pairs: tuple[str, ...]


class Relabel(_Action, frozen=True, tag="relabel"):
    sample: str
    method: Method
    cnn: str | None


class Undo(_Action, frozen=True, tag="undo"):
    number: int


class Found(_Action, frozen=True, tag="found"):
    """A stored export has turned up in another place."""

    measurement: str
    place: Place
    left: tuple[Place, ...] = ()
    """Its former places that were empty by then: it was moved, not copied."""


class Hold(_Action, frozen=True, tag="hold"):
    """Samples stay with these models even if their first field or picture leaves."""

    methods: dict[str, Method]
    cnns: dict[str, str | None]


class Sheet(_Action, frozen=True, tag="sheet"):
    """The rows of a sample sheet that have changed, by sample. None is a row that was removed."""

    file: str
    given: bool
    """Named by the user rather than found in a watched folder."""
    rows: dict[str, dict[str, Any] | None]


class Configure(_Action, frozen=True, tag="configure"):
    name_patterns: tuple[str, ...] = ()
    settings: Settings = msgspec.field(default_factory=Settings)


UserAction = Assign | Exclude | Accept | Correct | Enter | Relabel
Action = UserAction | Undo | Found | Hold | Sheet | Configure


class ActionRecord(msgspec.Struct, frozen=True):
    number: int
    time: float
    user: str
    action: Action
