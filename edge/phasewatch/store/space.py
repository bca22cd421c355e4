"""The space that records take, and how long the disk will last."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from phasewatch.store.records import MeasurementRecord
from phasewatch.store.store import Store
from phasewatch.text import counted

DAY_S = 86_400
RECENT_DAYS = 30
MOST_MEASURED = 40
LABELLING_BYTES = 30_000
"""About the least that a scan's labels and its entries in the index take."""


class Forecast(NamedTuple):
    free_bytes: int
    bytes_per_day: float

    @property
    def days(self) -> float | None:
        """Until the disk is full. None if no scan has arrived lately."""
        return self.free_bytes / self.bytes_per_day if self.bytes_per_day else None

    def in_words(self) -> str:
        free = f"{space_text(self.free_bytes)} are free"
        if self.days is None:
            return f"{free}. No scan has arrived in the last {RECENT_DAYS} days."
        lasts = duration_text(self.days)
        return f"{free}. At {space_text(self.bytes_per_day)} a day, the disk will last about {lasts}."


def forecast(store: Store, records: Iterable[MeasurementRecord], now: float | None = None) -> Forecast:
    """Take the rate from the scans of the last 30 days, or of the store's life if that is shorter."""
    now, records = now or time.time(), sorted(records, key=lambda record: record.time)
    recent = [record for record in records if record.time > now - RECENT_DAYS * DAY_S]
    disk = next(folder for folder in (store.folder, *store.folder.parents) if folder.exists())
    free_bytes = shutil.disk_usage(disk).free
    if not recent:
        return Forecast(free_bytes, 0.0)
    some = recent[:: 1 + len(recent) // MOST_MEASURED]
    mean_bytes = sum(folder_bytes(store.folder / "measurements" / each.id) for each in some) / len(some)
    days = min(max((now - records[0].time) / DAY_S, 1), RECENT_DAYS)
    return Forecast(free_bytes, (mean_bytes + LABELLING_BYTES) * len(recent) / days)


def folder_bytes(folder: Path) -> int:
    """Count the disk space of a folder and of all that is in it."""
    with suppress(OSError):
        return sum(512 * path.lstat().st_blocks for path in (folder, *folder.rglob("*")))
    return 0


def space_text(size_bytes: float) -> str:
    return f"{size_bytes / 1e9:,.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.1f} MB"


def duration_text(days: float) -> str:
    return f"{days / 365:,.0f} years" if days > 730 else counted(round(days), "day")
