"""Telling systemd that the daemon is ready and still getting on, as sd_notify(3) describes."""

import logging
import math
import os
import socket
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

LONGEST_SILENCE_S = 5.0
"""Keeps the text in `systemctl status` fresh, however long the watchdog's period is."""


class Notifier:
    """Does nothing outside systemd, and never raises: a lost message must not stop the analysis."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        watchdog_s = float(os.environ.get("WATCHDOG_USEC", math.inf)) / 1e6
        self._interval_s = min(watchdog_s / 4, LONGEST_SILENCE_S)
        self._clock = clock
        self._last_sent = -math.inf

    def ready(self) -> None:
        self._send("READY=1")

    def progress(self, status: str = "") -> None:
        """Call this only while work is getting on. When the calls stop, systemd restarts the daemon."""
        now = self._clock()
        if now - self._last_sent < self._interval_s:
            return
        self._last_sent = now
        one_line = " ".join(status.split())  # a line break in a file's name would start another message
        self._send(f"WATCHDOG=1\nSTATUS={one_line}" if one_line else "WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(message.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            log.warning("Could not notify systemd: %s", error)
