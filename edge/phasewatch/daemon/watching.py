"""A thread for each watched folder, so that a share that hangs holds up nothing else."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from phasewatch.daemon.listing import ENDINGS, Changes, Listing
from phasewatch.text import plain_text

REST_PER_CPU_S = 100
"""However many files there are, looking through them takes about a hundredth of a core."""
REST_PER_WALL_S = 5
"""And leaves a slow share alone most of the time."""
HUNG_AFTER_S = 300
HINTS = [
    *(events.FileClosedEvent, events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]

log = logging.getLogger(__name__)


class FolderWatch(events.FileSystemEventHandler):
    """Reports what each look through the folder finds. An event only brings the next look forward."""

    def __init__(
        self, listing: Listing, report: Callable[[Changes], None], rescan_s: float, use_events: bool
    ) -> None:
        self._listing, self._report, self._rescan_s, self._use_events = listing, report, rescan_s, use_events
        self._hint = threading.Event()
        self._stopping = False
        self._observer: BaseObserver | None = None
        self._observed: tuple[int, int] | None = None
        self._looking_since = math.inf
        self._problems: list[str] | None = None
        self.thread = threading.Thread(target=self._run, name=f"watch {listing.folder}", daemon=True)

    def stop(self) -> None:
        self._stopping = True
        self._hint.set()

    def report_if_hung(self) -> None:
        """For another thread to call, since this one may be stuck in the kernel."""
        if time.monotonic() > self._looking_since + HUNG_AFTER_S:
            self._looking_since, folder = math.inf, self._listing.folder
            self._problems = [f"The folder {plain_text(folder)} does not answer. Check its share."]
            self._report(Changes(self._listing.subject, whole=False, problems=self._problems))

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.is_directory or str(event.dest_path or event.src_path).lower().endswith(ENDINGS):
            self._hint.set()

    def on_events_lost(self, *_: object) -> None:
        self._hint.set()

    def _run(self) -> None:
        while not self._stopping:
            self._looking_since = time.monotonic()
            self._hint.clear()
            if self._use_events and not self._listing.is_unreadable:
                self._keep_observing()
            cpu_s, wall_s = time.thread_time(), time.monotonic()
            changes = self._listing.changes()
            cpu_s, wall_s = time.thread_time() - cpu_s, time.monotonic() - wall_s
            self._looking_since = math.inf
            if changes.changed or changes.gone or changes.problems != self._problems:
                self._report(changes)
            self._problems = changes.problems
            rest_s = 0 if changes.whole else max(REST_PER_CPU_S * cpu_s, REST_PER_WALL_S * wall_s)
            del changes
            if self._hint.wait(max(self._rescan_s, rest_s)):
                time.sleep(max(0.02, cpu_s))  # events come in bursts
        self._stop_observing()

    def _keep_observing(self) -> None:
        """watchdog falls silent once the folder is deleted, replaced or mounted over."""
        identity = None
        with suppress(OSError):
            stat = self._listing.folder.stat()
            identity = stat.st_dev, stat.st_ino
        emitters = self._observer.emitters if self._observer else ()
        if identity == self._observed and all(emitter.is_alive() for emitter in emitters):
            return
        self._stop_observing()
        self._observed = identity
        if identity:
            observer = Observer()
            observer.schedule(self, str(self._listing.folder), recursive=True, event_filter=HINTS)
            try:
                observer.start()
                self._observer = observer
            except OSError as error:
                log.warning(
                    "%s sends no events (%s), so rescans alone find its files.", self._listing.folder, error
                )

    def _stop_observing(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None
