"""Reading the daemon's live state, which it shares with any number of readers through one file."""

import time
from typing import Literal

import msgspec

from phasewatch.store.disk import locked
from phasewatch.store.store import Store

HEALTH_FILE = "health.json"
DAEMON_LOCK = "daemon.lock"
TRIES = 10
HEARTBEAT_S = 2.0
STALLED_AFTER_S = 30.0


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
