"""The daemon's live state, which it shares with any number of readers through one file."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

import msgspec

from edge.refusal import Refusal
from edge.store.disk import locked
from edge.store.store import Store, Unwritable

HEALTH_FILE = "health.json"
DAEMON_LOCK = "daemon.lock"
TRIES = 10
HEARTBEAT_S = 2.0
STALLED_AFTER_S = 30.0
RESERVED_BYTES = 32 << 10
"""The file keeps this size and is overwritten in place, so that it can still say that the disk is full."""


class Waiting(msgspec.Struct, frozen=True):
    file: str
    why: str


class Health(msgspec.Struct, kw_only=True):
    state: Literal["running", "stalled", "stopped", "never started"] = "never started"
    heartbeat: float | None = None
    started: float | None = None
    pid: int | None = None
    folders: list[str] = []
    queue: list[Waiting] = []
    """The head of the queue."""
    queued: int = 0
    working_on: str | None = None
    idle: bool = False
    """Every folder has been looked through, and nothing is left to do."""
    model: str | None = None
    runner: str | None = None
    problems: list[str] = []


@contextmanager
def sole_daemon(store: Store) -> Iterator[None]:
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


def write_health(store: Store, health: Health) -> None:
    """Never fails and never waits: a missed beat is made up by the next."""
    path = store.local / HEALTH_FILE
    with suppress(OSError):
        path.touch()
        with path.open("r+b") as file:
            file.write(msgspec.json.encode(health).ljust(RESERVED_BYTES))
            file.truncate()


def read_health(store: Store) -> Health:
    for _ in range(TRIES):
        try:
            health = msgspec.json.decode((store.local / HEALTH_FILE).read_bytes(), type=Health)
            break
        except OSError:
            return Health()
        except ValueError:  # it is being overwritten
            time.sleep(0.005)
    else:
        return Health()
    if not _daemon_lives(store):
        return Health(state="stopped", heartbeat=health.heartbeat, folders=health.folders, model=health.model)
    if time.time() - (health.heartbeat or 0) > STALLED_AFTER_S:
        health.state = "stalled"
    return health


def _daemon_lives(store: Store) -> bool:
    try:
        with locked(store.local / DAEMON_LOCK, shared=True, wait=False):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)
