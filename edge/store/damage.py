"""The refusal to use a stored record that is not as it was written."""

from pathlib import Path

from edge.refusal import Refusal


class Damage(Refusal):
    def __init__(self, path: Path, fault: object) -> None:
        super().__init__(f"{path} is damaged ({fault}). Restore it from a backup of the store.")
