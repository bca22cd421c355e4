"""Telling dashboards, systemd and the log how the daemon is getting on."""

import logging
import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from phasewatch.daemon import jobs
from phasewatch.daemon.notify import Notifier
from phasewatch.daemon.queue import CRASHES_TO_REFUSE, Queue
from phasewatch.errors import Refusal
from phasewatch.store.health import HEARTBEAT_S, Health, Waiting
from phasewatch.store.writing.health import write_health
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import plain_text

BUSY_BEAT_S = 0.25
SHOWN = 50

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, store: WritableStore, folders: Sequence[Path], queue: Queue) -> None:
        self._store, self._queue = store, queue
        self._notifier = Notifier()
        self._health = Health(
            state="running", started=time.time(), pid=os.getpid(), folders=list(map(plain_text, folders))
        )
        self.folder_problems: dict[Path, list[str]] = {}
        """By each folder that has been looked through."""
        self.publishing_problems: list[str] = []
        self._trouble: str | None = None
        self._crashes = 0
        self._beaten_at = -math.inf

    def start(self) -> None:
        self.beat()
        self._notifier.ready()

    def stop(self) -> None:
        self._notifier.stopping()

    def beat(self, working_on: str | None = None, idle: bool = False) -> None:
        """The loop calls this only while it turns and the worker is within its time limit."""
        health, now = self._health, time.monotonic()
        if idle == health.idle and now - self._beaten_at < (HEARTBEAT_S / 2 if idle else BUSY_BEAT_S):
            return
        self._beaten_at = now
        health.heartbeat, health.working_on, health.idle = time.time(), working_on, idle
        health.queued = sum(1 for _ in self._queue.waiting())
        health.queue = [
            Waiting(each.export.place.path, each.why) for each in islice(self._queue.waiting(), SHOWN)
        ]
        health.problems = self.problems()[:SHOWN]
        if idle:
            with suppress(Refusal):  # shows a promotion before the next scan comes
                health.model = self._store.models.promoted_id("labeler") or health.model
        write_health(self._store, health)
        self._notifier.progress(next(iter(health.problems), f"{health.queued} waiting"))

    def problems(self) -> list[str]:
        of_folders = [problem for found in self.folder_problems.values() for problem in found]
        return [*filter(None, [self._trouble]), *of_folders, *self.publishing_problems]

    def note_folder(self, folder: Path, problems: list[str]) -> None:
        before = self.folder_problems.get(folder, [])
        for problem in set(problems) - set(before):
            log.warning("%s", problem)
        if before and not problems:
            log.info("%s can be read again.", folder)
        self.folder_problems[folder] = problems

    def note_trouble(self, problem: str) -> None:
        if problem != self._trouble:
            log.error("%s Scans wait until that is put right.", problem)
        self._trouble = problem

    def note_done(self, done: jobs.Done, job: jobs.Job) -> None:
        self._health.model = done.model or self._health.model
        self._health.runner = done.runner or self._health.runner
        if done.note or isinstance(job, jobs.LabelWaiting):
            self._crashes = 0
            if self._trouble and (done.note or not any(self._queue.waiting())):
                log.info("Work goes on.")
                self._trouble = None

    def count_crash(self) -> bool:
        """Whether the worker has crashed time after time with no file to blame."""
        self._crashes += 1
        return self._crashes >= CRASHES_TO_REFUSE
