"""The errors that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(Exception):
    """Input that cannot be used. The message names the cause and, where there is one, the remedy."""


class Unfinished(Refusal):
    """Not usable yet: the file, or the other half of its pair, may still be on its way."""


class NotAScan(Refusal):
    """A file with a general-purpose extension, such as .txt, that holds something else."""


class Damage(Refusal):
    """A stored record is not as it was written."""

    def __init__(self, path: Path, fault: object) -> None:
        super().__init__(f"{path} is damaged ({fault}). Restore it from a backup of the store.")


class Unwritable(Refusal):
    """The disk is full or the store is read-only. That is no fault of the scan in hand."""

    def __init__(self, folder: Path, error: OSError) -> None:
        super().__init__(f"The store {folder} cannot be written: {error.strerror or error}.")


@contextmanager
def enough_memory(task: str) -> Iterator[None]:
    """Turn a lack of memory into a refusal. task completes "There is not enough memory to"."""
    try:
        yield
    except MemoryError as error:
        raise Refusal(
            f"There is not enough memory to {task}. Raise the memory limit of this program, use a machine "
            "with more, or export the scan in parts."
        ) from error
