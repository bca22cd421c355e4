"""Being a store's one daemon, and sharing its live state."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from phasewatch.errors import Refusal, Unwritable
from phasewatch.store.disk import locked
from phasewatch.store.health import DAEMON_LOCK, HEALTH_FILE, TRIES, Health, read_health
from phasewatch.store.writing.store import WritableStore

RESERVED_BYTES = 32 << 10
"""The file keeps this size and is overwritten in place, so that it can still say that the disk is full."""


@contextmanager
def sole_daemon(store: WritableStore) -> Iterator[None]:
    """Be the store's daemon, or refuse."""
    store.create()
    with ExitStack() as stack:
        for _ in range(TRIES):  # a reader holds the lock for an instant to see whether it is free
            try:
                (store.local / DAEMON_LOCK).touch()
                stack.enter_context(locked(store.local / DAEMON_LOCK, wait=False))
                break
            except BlockingIOError:
                time.sleep(0.05)
            except OSError as error:
                raise Unwritable(store.folder, error) from error
        else:
            other = read_health(store)
            raise Refusal(
                f"Another daemon (process {other.pid}) is already running on the store {store.folder}, "
                f"watching {', '.join(other.folders)}. A store has one daemon: stop that one, or give it "
                "all the folders."
            )
        yield


def write_health(store: WritableStore, health: Health) -> None:
    """Never fails and never waits: a missed beat is made up by the next."""
    path = store.local / HEALTH_FILE
    with suppress(OSError):
        path.touch()
        with path.open("r+b") as file:
            file.write(msgspec.json.encode(health).ljust(RESERVED_BYTES))
            file.truncate()
