"""What all stored actions share. A field is never renamed, and a new one has a default."""

import msgspec


class BaseAction(msgspec.Struct, frozen=True, tag_field="kind"):
    """Each action states its own tag, so that its class can be renamed."""
