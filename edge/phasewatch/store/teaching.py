"""What a grade's answers came to at one moment. Each part is a file in models/, named by its content."""

from pathlib import Path
from typing import TypeVar

import msgspec

from phasewatch.constituents.teaching.look import Look
from phasewatch.errors import Damage
from phasewatch.store.naming_actions import Answer, Name
from phasewatch.store.records import digest
from phasewatch.store.store import Store

Part = TypeVar("Part")


class Check(msgspec.Struct, frozen=True, gc=False):
    """A blind answer, beside the labeler's name for the same point."""

    answer: Answer
    label: Name


class Evidence(msgspec.Struct, frozen=True):
    """What a person has said about one sample, and how that sample looks to the taught labeler."""

    measurements: tuple[str, ...]
    look: Look
    step_um: float
    percent: dict[str, float]
    """By figure and class, without corrections."""
    grains: int
    answers: int
    checks: tuple[Check, ...]
    checked_by: tuple[str, ...]


def part_id(content: bytes) -> str:
    return digest(content)


def part_path(store: Store, name: str) -> Path:
    return store.models.folder / f"teaching-{name}.json"


def load_part(store: Store, name: str, part_type: type[Part]) -> Part:
    """Load a Head, or a tuple of Evidence."""
    path = part_path(store, name)
    try:
        content = path.read_bytes()
        if part_id(content) != name:
            raise Damage(path, "it is not as it was written")
        return msgspec.json.decode(content, type=part_type)
    except (OSError, ValueError) as error:
        raise Damage(path, error) from error
