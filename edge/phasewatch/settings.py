"""The choices that change a measurement. They are stored with each one."""

from typing import Annotated, Literal

import msgspec

Role = Literal["bcc", "fcc", "other"]
"""Ferritic iron, whose grains the labeler names; austenite; or any other phase."""


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    grain_angle_deg: Annotated[float, msgspec.Meta(gt=0, le=20)] = 5.0
    phases: dict[str, Role] = {}
    """Roles by phase name, for names that do not tell."""
