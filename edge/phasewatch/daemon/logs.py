"""One line for each event, in the form that journald or a terminal wants."""

import logging
import os
import sys

from phasewatch.text import printable

SYSLOG_LEVELS = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _Lines(logging.Formatter):
    def __init__(self, to_journal: bool) -> None:
        super().__init__(datefmt="%Y-%m-%d %H:%M:%S")
        self._to_journal = to_journal

    def format(self, record: logging.LogRecord) -> str:
        lines = [printable(record.getMessage())]
        if record.exc_info:
            lines += self.formatException(record.exc_info).splitlines()
        if self._to_journal:  # it adds the time itself, and takes the priority from this prefix
            prefix = f"<{SYSLOG_LEVELS.get(record.levelno, 3)}>"
        else:
            prefix = f"{self.formatTime(record, self.datefmt)} {record.levelname.lower():7} "
        return "\n".join(prefix + line for line in lines)


def log_to_stderr(level: int = logging.INFO) -> None:
    """Send phasewatch's log to standard error."""
    stream = os.fstat(2)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Lines(os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"))
    logger = logging.getLogger("phasewatch")
    logger.handlers = [handler]
    logger.setLevel(level)
