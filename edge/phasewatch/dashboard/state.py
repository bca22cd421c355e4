"""What every screen may ask of the application: the latest reading of the store, and acting on it."""

import os
from collections.abc import Callable

from textual import work
from textual.app import App

from phasewatch.dashboard.graphics import Graphics
from phasewatch.dashboard.widgets.dialogs import Ask
from phasewatch.errors import Refusal
from phasewatch.samples.contents import Contents
from phasewatch.store.health import Health
from phasewatch.store.models import Candidate
from phasewatch.store.space import Forecast
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import printable


class StoreApp(App[None]):
    def __init__(self, store: WritableStore, note: str = "", graphics: Graphics | None = None) -> None:
        super().__init__(ansi_color="NO_COLOR" in os.environ)  # otherwise Textual answers NO_COLOR with greys
        self.store, self.note, self.graphics = store, note, graphics
        self.contents: Contents | None = None
        self.candidates: list[Candidate] = []
        self.disk: Forecast | None = None
        self.health: Health | None = None
        self.fault: str | None = None

    @work(thread=True)
    def act(self, action: Callable[[], str], asked_by: Ask | None = None) -> None:
        """Carry out an action, which returns what to tell the user. A refusal keeps its question open."""
        try:
            said, refused = action(), False
        except Refusal as refusal:
            said, refused = str(refusal), True
        self.call_later(self._acted, said, refused, asked_by)

    def say(self, text: str, refused: bool = False) -> None:
        """Show a short message in place of the last one."""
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
