"""Driving the dashboard by keyboard, and reading what is on its screen."""

import asyncio
import re
import time
from contextlib import contextmanager

from phasewatch.dashboard.app import Dashboard
from phasewatch.store.health import Health
from phasewatch.store.writing.health import sole_daemon, write_health

PATIENCE_S = 120


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        """The screen with each run of spaces made one."""
        return re.sub(" +", " ", screen_text(self.app))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def answer(self, text):
        self.app.screen.entry.value = text
        await self.press("enter")

    async def until(self, condition, what=""):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"never saw {what}\n{screen_text(self.app)}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts), texts)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.text, f"{text} go")

    def line_with(self, text):
        return next(line for line in self.text.splitlines() if text in line)


def operate(store, script, size=(80, 24), note=""):
    """Run an async function of an Operator against a dashboard on the store."""

    async def session():
        async with Dashboard(store, note).run_test(size=size, notifications=True) as pilot:
            return await script(Operator(pilot))

    return asyncio.run(session())


@contextmanager
def daemon_state(store, **health):
    """The store as a living daemon leaves it, whose heartbeat does not age during a test."""
    with sole_daemon(store):
        state = {"folders": ["/exports"], "model": "starter-1a2b3c", "runner": "ONNX Runtime (CPU)"}
        write_health(store, Health(**{"state": "running", "heartbeat": time.time() + 3600} | state | health))
        yield
