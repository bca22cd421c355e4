"""Showing how far a training has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

Progress = Callable[[str, int, int], None]
"""Told the stage, the steps done and the steps in all."""


def quietly(stage: str, done: int, total: int) -> None:
    """Show no progress."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each stage, on standard error."""
    with progress.Progress(console=Console(stderr=True)) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield show
