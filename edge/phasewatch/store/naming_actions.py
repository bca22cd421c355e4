"""The actions in which a user names part of a map, or defines a grade.

They hold points, because grain numbers change when a map is measured again.
"""

import msgspec

from phasewatch.constituents.names import NOT_STEEL, NOT_STEEL_NAME, Constituent
from phasewatch.store.base_action import BaseAction


class Name(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    code: int
    """A Constituent, or NOT_STEEL."""
    steel_class: str | None = None

    @property
    def text(self) -> str:
        return self.steel_class or (NOT_STEEL_NAME if self.code == NOT_STEEL else Constituent(self.code).key)


class Correct(BaseAction, frozen=True, tag="correct"):
    """Give a constituent to the grain that holds a point."""

    measurement: str
    row: int
    column: int
    constituent: Constituent


class CorrectGrains(BaseAction, frozen=True, tag="correct_grains"):
    """Name the grain that holds each point."""

    measurement: str
    points: tuple[tuple[int, int], ...]
    name: Name


class CorrectBox(BaseAction, frozen=True, tag="correct_box"):
    """Name exactly the points of a box. It includes both corners."""

    measurement: str
    top: int
    left: int
    bottom: int
    right: int
    name: Name


class CorrectImage(BaseAction, frozen=True, tag="correct_image"):
    """Name exactly the points that were changed in a label image."""

    measurement: str
    names: tuple[Name, ...]
    packed: bytes
    """zlib of a byte for each point: 0 where nothing changes, else n for names[n - 1]."""
    points: int


class Question(msgspec.Struct, frozen=True, gc=False):
    """A point to be named."""

    id: str
    measurement: str
    row: int
    column: int
    weight: float | None = None
    """For a check: the point's share of the sample's area, divided by its chance of being drawn."""

    @property
    def is_check(self) -> bool:
        return self.weight is not None


class Ask(BaseAction, frozen=True, tag="ask"):
    """Questions that were handed out, to be answered in a file."""

    questions: tuple[Question, ...]


class Answer(msgspec.Struct, frozen=True, gc=False):
    question: Question
    name: Name | None
    """None for "cannot tell"."""


class Answers(BaseAction, frozen=True, tag="answers"):
    """A later answer to a question replaces an earlier one."""

    answers: tuple[Answer, ...]
    by: str | None = None
    """Who answered, if it was not the user who recorded this."""


class SetGrade(BaseAction, frozen=True, tag="grade"):
    """Values typed for a grade, as "column=value"."""

    grade: str
    pairs: tuple[str, ...]
    is_sample: bool = False
    """The name is a sample's, so the values follow that sample if it is renamed."""


Correction = Correct | CorrectGrains | CorrectBox | CorrectImage
