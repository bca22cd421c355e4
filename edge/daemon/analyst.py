"""The worker process: it does each job that the daemon sends, and commits what comes of it."""

import ctypes
import logging
import os
import signal
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from edge.daemon import jobs
from edge.daemon.jobs import Done, Job, Outcome, Trouble
from edge.daemon.logs import log_to_stderr
from edge.daemon.sheets import take_sheet
from edge.refusal import Refusal
from edge.samples.upkeep import Upkeep
from edge.store.actions import Configure
from edge.store.store import Store
from edge.store.text import plain_text

if TYPE_CHECKING:
    from edge.constituents.labeler import Labeler
    from edge.daemon.intake import Intake

PR_SET_PDEATHSIG = 1

log = logging.getLogger("edge.daemon.analyst")


class Analyst:
    """What only a scan needs is imported when one comes, so that a start with nothing to do is quick."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.upkeep = Upkeep(store)

    @cached_property
    def intake(self) -> "Intake":
        from edge.daemon.intake import Intake

        return Intake(self.upkeep.reader)

    def labeler(self) -> "Labeler":
        """The pointer is read each time, so a promotion needs no restart."""
        models = self._store.models
        return self.upkeep.labeler(models.keep(models.labeler()).id)

    def do(self, job: Job) -> Outcome:
        try:
            return self._do(job)
        except Refusal as refusal:  # those of the file itself have become outcomes by now
            return Trouble(plain_text(refusal))

    def _do(self, job: Job) -> Outcome:
        match job:
            case jobs.Start(configuration):
                return self._start(configuration)
            case jobs.Settle():
                for fault in self.upkeep.settle():
                    log.error("%s", fault)
                return Done()
            case jobs.ReadSheet():
                return take_sheet(self.upkeep, job)
            case jobs.WarmUp():
                return self._warm_up()
            case jobs.ReadScan():
                return self._read_scan(job)

    def _start(self, configuration: Configure | None) -> Done:
        self._store.clear_staging()
        reader = self.upkeep.reader
        former = reader.journal().configuration
        if configuration and configuration != former:
            self.upkeep.regroup(configuration)
            if configuration.settings != former.settings and reader.catalog.measurements:
                log.warning("The analysis settings are new. A sample keeps its own until it is relabelled.")
        for damage in reader.catalog.damaged:
            log.error("%s", damage)
        return Done()

    def _read_scan(self, job: jobs.ReadScan) -> Outcome:
        from edge.daemon.examining import MapResult, PictureResult, examine

        labeler = self.labeler()
        finding = examine(job, labeler, self.upkeep.reader.journal().configuration.settings)
        if not isinstance(finding, MapResult | PictureResult):
            return finding
        return replace(
            self.intake.commit(finding), model=labeler.bundle.id, runner=labeler.runner.description
        )

    def _warm_up(self) -> Done:
        from edge.daemon.rehearsal import rehearse

        labeler = self.labeler()
        with suppress(OSError), tempfile.TemporaryDirectory() as folder:
            rehearse(Path(folder), labeler)
        self.intake.fingerprints()
        return Done(model=labeler.bundle.id, runner=labeler.runner.description)


def serve(descriptor: int, daemon_pid: int, store_folder: str) -> None:
    libc = ctypes.CDLL(None)
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != daemon_pid:
        return
    with suppress(OSError):  # if memory runs out all the same, the kernel should pick this process
        Path("/proc/self/oom_score_adj").write_text("1000")
    log_to_stderr()
    connection, analyst = Connection(descriptor), Analyst(Store(store_folder))
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(analyst.do(connection.recv()))


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
