"""The progress bar of commands that work through many files."""

import logging
import math
import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_SPEED_OVER_S = 600
_LOG_EVERY_S = 30

log = logging.getLogger(__name__)


def progress_bar(stderr: bool) -> Progress:
    """Make a bar that shows the files done and the time left. It is drawn only on a terminal."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        "left",
    )
    return Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        speed_estimate_period=_SPEED_OVER_S,
    )


class BackfillProgress:
    """Shows a bar on a terminal, and otherwise a line in the log now and then."""

    def __init__(self, bar: Progress) -> None:
        self._bar, self._task = bar, bar.add_task("Backfill", total=None)
        self._logged_at = -math.inf

    def show(self, done: int, total: int) -> None:
        self._bar.update(self._task, completed=done, total=total)
        left_s = self._bar.tasks[0].time_remaining
        if self._bar.disable and left_s is not None and time.monotonic() > self._logged_at + _LOG_EVERY_S:
            self._logged_at = time.monotonic()
            log.info("%d of %d files are done, with about %s left.", done, total, timedelta(seconds=left_s))
