"""When to look again at a folder that could not be read.

Each look at a share that is down makes systemd try its mount, and systemd gives a mount up after five failed
tries in ten seconds.
"""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

FIRST_WAIT_S = 4.0
LONGEST_WAIT_S = 60.0


class _Failure(NamedTuple):
    problem: str
    wait_s: float
    due: float


class Retries:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: dict[str, _Failure] = {}

    def has_failed(self, path: str) -> bool:
        return path in self._failures

    def resting(self) -> dict[str, str]:
        """Give the problem of each path that must not be touched yet."""
        now = self._clock()
        return {path: failure.problem for path, failure in self._failures.items() if now < failure.due}

    def note(self, problems: Mapping[str, str], resting: Mapping[str, str]) -> None:
        """Take the problems of a look that left out the resting paths. Each failure doubles the wait."""
        former, self._failures = self._failures, {path: self._failures[path] for path in resting}
        for path, problem in problems.items():
            wait_s = min(2 * former[path].wait_s, LONGEST_WAIT_S) if path in former else FIRST_WAIT_S
            self._failures[path] = _Failure(problem, wait_s, self._clock() + wait_s)
