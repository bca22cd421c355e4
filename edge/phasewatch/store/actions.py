"""The numbered records of what users, and phasewatch on their behalf, have decided.

They are stored for good: a field is never renamed, and a new one has a default.
"""

import msgspec

from phasewatch.constituents.names import Constituent
from phasewatch.settings import Settings
from phasewatch.store.base_action import BaseAction
from phasewatch.store.filing_actions import FilingAction, UserFilingAction


class Method(msgspec.Struct, frozen=True, gc=False):
    """What must be equal for fields to be pooled."""

    model: str
    settings: Settings


class Exclude(BaseAction, frozen=True, tag="exclude"):
    measurement: str
    reason: str


class Accept(BaseAction, frozen=True, tag="accept"):
    """Let a partial scan count."""

    measurement: str


class Correct(BaseAction, frozen=True, tag="correct"):
    """Name the grain that holds a point. Grain numbers change with the settings; points do not."""

    measurement: str
    row: int
    column: int
    constituent: Constituent


class Relabel(BaseAction, frozen=True, tag="relabel"):
    sample: str
    method: Method
    cnn: str | None


class Undo(BaseAction, frozen=True, tag="undo"):
    number: int


class Hold(BaseAction, frozen=True, tag="hold"):
    """Samples stay with these models even if their first field or picture leaves."""

    methods: dict[str, Method]
    cnns: dict[str, str | None]


UserAction = UserFilingAction | Exclude | Accept | Correct | Relabel
Action = UserAction | FilingAction | Undo | Hold


class ActionRecord(msgspec.Struct, frozen=True):
    number: int
    time: float
    user: str
    action: Action
