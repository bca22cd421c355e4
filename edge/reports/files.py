"""Writing what users asked for: whole or not at all, and with their text left as text."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from edge.refusal import Refusal

FORMULA_STARTS = ("=", "+", "-", "@")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the path's place once it is whole."""
    # A device or a pipe, such as /dev/stdout, must be written through and never replaced.
    direct = path.is_symlink() or (os.path.exists(path) and not path.is_file())  # noqa: PTH110
    draft = path if direct else path.with_name(f".phasewatch-{os.getpid()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if not direct:
            with suppress(OSError):
                draft.unlink()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """UTF-8 with the mark by which Excel recognises it."""
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        table = csv.writer(file)
        table.writerow(header)
        table.writerows([_as_text(cell) if type(cell) is str else cell for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
