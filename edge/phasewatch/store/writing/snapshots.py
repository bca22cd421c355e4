"""Storing a report under the next number."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from phasewatch.store.snapshots import Snapshot
from phasewatch.store.store import numbered
from phasewatch.store.writing.store import WritableStore


def save_snapshot(
    store: WritableStore, sample: str, data: dict[str, Any], render: Callable[[int, float], str]
) -> Snapshot:
    """render(number, time) gives the page. It runs under the commit lock, so it should be quick."""
    from phasewatch.store.arrays import write_arrays

    with store.stage() as staged, store.lock():
        snapshot = Snapshot(store.next_number("snapshots"), time.time(), sample)
        html = np.frombuffer(render(snapshot.number, snapshot.time).encode(), np.uint8)
        attributes = {"record": snapshot, "data": data, "arrays": write_arrays(staged, {"html": html})}
        store.publish(staged, "snapshots", numbered(snapshot.number), attributes)
    return snapshot
