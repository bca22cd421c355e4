"""The actions that decide which sample a scan is in, and what its row of the sheet says."""

from typing import Any

import msgspec

from phasewatch.settings import Settings
from phasewatch.store.base_action import BaseAction
from phasewatch.store.records import Place


class Assign(BaseAction, frozen=True, tag="assign"):
    measurement: str
    sample: str


class Enter(BaseAction, frozen=True, tag="enter"):
    """Values typed over the sample's row of the sheet, as "column=value"."""

    sample: str
    pairs: tuple[str, ...]


class Found(BaseAction, frozen=True, tag="found"):
    """A stored export has turned up in another place."""

    measurement: str
    place: Place
    left: tuple[Place, ...] = ()
    """Its former places that were empty by then: it was moved, not copied."""


class Sheet(BaseAction, frozen=True, tag="sheet"):
    """The rows of a sample sheet that have changed, by sample. None is a row that was removed."""

    file: str
    given: bool
    """Named by the user rather than found in a watched folder."""
    rows: dict[str, dict[str, Any] | None]


class Configure(BaseAction, frozen=True, tag="configure"):
    name_patterns: tuple[str, ...] = ()
    settings: Settings = msgspec.field(default_factory=Settings)


UserFilingAction = Assign | Enter
FilingAction = UserFilingAction | Found | Sheet | Configure
