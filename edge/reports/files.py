"""Writing what users asked for: whole or not at all, and with their text left as text."""

import csv
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from edge.refusal import Refusal

FORMULA_STARTS = ("=", "+", "-", "@")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the path's place once it is whole."""
    draft = path.parent / f".phasewatch-{uuid.uuid4().hex}"
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            yield path  # a link, device or pipe, such as /dev/stdout, is written through and never replaced
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(path)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """UTF-8 with the mark by which Excel recognises it."""
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        csv.writer(file).writerows(
            [_as_text(cell) if type(cell) is str else cell for cell in row] for row in rows
        )


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
