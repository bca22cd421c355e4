"""Recording an action, with its number, time and user."""

import getpass
import os
import time

from phasewatch.store.actions import Action, ActionRecord
from phasewatch.store.store import numbered
from phasewatch.store.writing.store import WritableStore


def record_action(store: WritableStore, action: Action) -> int:
    with store.stage() as staged, store.lock():
        record = ActionRecord(store.next_number("actions"), time.time(), _user(), action)
        store.publish(staged, "actions", numbered(record.number), {"record": record})
    return record.number


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())
