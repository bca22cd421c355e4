"""Permissions and locks, which zarr leaves to its caller."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def share_like(folder: Path, path: Path) -> None:
    """Give a path the permissions of a folder, whatever the umask of the user who wrote it."""
    path.chmod(folder.stat().st_mode & (0o2777 if path.is_dir() else 0o666))


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Lock an existing file or folder. The lock ends with its process, however that ends.

    Raises BlockingIOError if it is taken and wait is false.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)
