"""The choices that change a measurement. They are stored with each one."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

Role = Literal["bcc", "fcc", "other"]
"""Ferritic iron, whose grains the labeler names; austenite; or any other phase."""


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    grain_angle_deg: Annotated[float, msgspec.Meta(gt=0, le=20)] = 5.0
    phases: dict[str, Role] = {}
    """Roles by phase name, for phases that are not recognised by their declaration."""

    def with_phases(self, roles: Mapping[str, Role]) -> "Settings":
        """Add roles, which replace those of the same names in any letter case."""
        replaced = {name.casefold() for name in roles}
        kept = {name: role for name, role in self.phases.items() if name.casefold() not in replaced}
        return msgspec.structs.replace(self, phases={**kept, **roles})
