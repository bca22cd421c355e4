"""Preparing this process and its terminal for the dashboard."""

import gc
import sys

from phasewatch.dashboard.app import Dashboard
from phasewatch.dashboard.graphics import find_graphics
from phasewatch.memory import share_one_heap
from phasewatch.store.writing.store import WritableStore


def new_dashboard(store: WritableStore, note: str = "") -> Dashboard:
    # A large store is many small objects that are not garbage, and its reader must not hold up a key.
    gc.set_threshold(100_000, 20, 100)
    sys.setswitchinterval(0.0005)
    share_one_heap()
    return Dashboard(store, note, find_graphics())
