"""Writing a file or a folder so that it appears whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phasewatch.errors import Refusal


def move_in(draft: Path, target: Path) -> None:
    """Rename a finished file or folder into its place. A power failure leaves the old one or the new."""
    for path in (*draft.rglob("*"), draft):
        if not path.is_symlink():
            _sync(path)
    draft.replace(target)
    _sync(target.parent)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the path's place once it is whole. Raises Refusal on failure."""
    draft = path.parent / f".phasewatch-{uuid.uuid4().hex}"
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            yield path  # a link, device or pipe, such as /dev/stdout, is written through and never replaced
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            move_in(draft, path)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
