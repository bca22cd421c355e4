"""Writing files: in the format that their name asks for, marked as ours, and whole or not at all."""

import os
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from phasewatch.errors import Refusal

OWN_MARK = "Written by phasewatch"
"""Stands near the start of each map, picture and page that we write, so that none is taken for a scan."""
MARK_WITHIN_BYTES = 4096


def is_own(start: bytes) -> bool:
    """Tell from a file's first MARK_WITHIN_BYTES whether we wrote it."""
    return OWN_MARK.encode() in start[:MARK_WITHIN_BYTES]


def format_of(path: Path, formats: Sequence[str]) -> str:
    """Give the format that a file's extension asks for. Raises Refusal if it is not among the formats.

    A pipe or a device without an extension, such as /dev/stdout, takes the first format.
    """
    extension = path.suffix.lower().removeprefix(".")
    wanted = {"htm": "html", "tiff": "tif"}.get(extension, extension)
    if wanted in formats:
        return wanted
    if not wanted and _is_written_through(path):
        return formats[0]
    *others, last = (f".{each}" for each in formats)
    choices = f"{', '.join(others)} or {last}" if others else last
    raise Refusal(f"{path.name} cannot be written. Give a file name that ends in {choices}.")


def move_in(draft: Path, target: Path) -> None:
    """Rename a finished file or folder into its place. A power failure leaves the old one or the new."""
    paths = [path for path in (*draft.rglob("*"), draft) if not path.is_symlink()]
    list((_syncing().map if len(paths) > 1 else map)(_sync, paths))
    draft.replace(target)
    _sync(target.parent)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the path's place once it is whole. Raises Refusal on failure."""
    target = Path(os.path.realpath(path))  # a link stays a link, and its file is replaced
    draft = target.parent / f".phasewatch-{uuid.uuid4().hex}"
    try:
        if _is_written_through(path):
            yield path
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            move_in(draft, target)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_to_disk(draft: Path, content: bytes) -> None:
    """Write a draft and wait for the disk, since a full share may report its error only then."""
    draft.write_bytes(content)
    if draft.is_file():
        _sync(draft)


def _is_written_through(path: Path) -> bool:
    """A device or a pipe cannot be replaced. Nor can standard output, even where it leads to a file."""
    is_stream = path.is_symlink() and path.absolute().parts[1] in ("dev", "proc")
    return is_stream or (path.exists() and not path.is_file())


@cache
def _syncing() -> ThreadPoolExecutor:
    """Syncs that wait together share one write of the journal."""
    return ThreadPoolExecutor(8, "sync")


os.register_at_fork(after_in_child=_syncing.cache_clear)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
