"""The dashboard: it holds the latest reading of the store, and hands it to the screen in front."""

import os
from collections.abc import Callable
from threading import Event
from typing import ClassVar

from textual import work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.theme import Theme

from edge.dashboard.feed import HealthRead, LabRead, follow
from edge.dashboard.marks import ACCENT, BAD, DOUBT, FAINT, GOOD
from edge.dashboard.screens.base import LabScreen
from edge.dashboard.screens.overview import Overview
from edge.dashboard.widgets.dialogs import Ask
from edge.refusal import Refusal
from edge.samples.grain_size import GrainCount
from edge.samples.lab import Lab
from edge.store.health import Health
from edge.store.models import Candidate
from edge.store.store import Store
from edge.store.text import printable

THEME = Theme(
    "phasewatch",
    primary=ACCENT,
    secondary=FAINT,
    foreground="#e3e8f2",
    background="#10141e",
    surface="#10141e",
    panel="#222a3c",
    success=GOOD,
    warning=DOUBT,
    error=BAD,
)


class Dashboard(App[None]):
    TITLE = "phasewatch"
    CSS_PATH = "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", "Quit", show=False, priority=True)]

    def __init__(self, store: Store, note: str = "") -> None:
        super().__init__(ansi_color="NO_COLOR" in os.environ)  # otherwise Textual answers NO_COLOR with greys
        self.store, self.note = store, note
        self.lab: Lab | None = None
        self.candidates: list[Candidate] = []
        self.health: Health | None = None
        self.fault: str | None = None
        self.grain_counts: dict[tuple[object, ...], dict[str, GrainCount]] = {}
        self._stop = Event()
        self.register_theme(THEME)
        self.theme = THEME.name

    def get_default_screen(self) -> Overview:
        return Overview()

    def on_mount(self) -> None:
        self.run_worker(lambda: follow(self.store, self.post_message, self._stop), thread=True)

    def on_unmount(self) -> None:
        self._stop.set()

    def on_lab_read(self, news: LabRead) -> None:
        self.lab, self.candidates = news.lab, news.candidates
        if screen := self._front():
            screen.update_lab()

    def on_health_read(self, news: HealthRead) -> None:
        self.health, self.fault = news.health, news.fault
        if screen := self._front():
            screen.update_health()

    @work(thread=True)
    def act(self, action: Callable[[], str], asked_by: Ask | None = None) -> None:
        """Carry out an action, which returns what to tell the user. A refusal keeps its question open."""
        try:
            said, refused = action(), False
        except Refusal as refusal:
            said, refused = str(refusal), True
        self.call_later(self._acted, said, refused, asked_by)

    def say(self, text: str, refused: bool = False) -> None:
        """One short message at a time."""
        self.clear_notifications()
        self.notify(printable(text), severity="error" if refused else "information", markup=False)

    def _acted(self, said: str, refused: bool, asked_by: Ask | None) -> None:
        if not self.is_running:
            return
        if asked_by is not None and asked_by is self.screen:
            if refused:
                asked_by.object(said)
                return
            asked_by.dismiss()
        self.say(said, refused)

    def _front(self) -> LabScreen | None:
        """None once the dashboard is closing, when news may still arrive."""
        screens = [screen for screen in self.screen_stack if isinstance(screen, LabScreen)]
        return screens[-1] if screens and self.is_running else None
