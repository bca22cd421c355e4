"""The dashboard's questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from phasewatch.dashboard.marks import BAD, FAINT, keyed, plain

Answer = Callable[[str], object]


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss", "Close")]


class Tell(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("enter,question_mark", "dismiss", "Close")]

    def __init__(self, heading: str, text: Text) -> None:
        super().__init__()
        self.heading, self.text = heading, text

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog"):
            yield Static(plain(self.heading, "bold"))
            yield Static(self.text)


class Confirm(Tell):
    BINDINGS: ClassVar[list[BindingType]] = [("enter", "confirm", "Confirm")]

    def __init__(self, question: str, text: str, confirmed: Callable[[], object]) -> None:
        super().__init__(question, Text.assemble(plain(text), ("\nEnter confirms, Esc cancels.", FAINT)))
        self.confirmed = confirmed

    def action_confirm(self) -> None:
        self.dismiss()
        self.confirmed()


class Ask(Dialog):
    """One line of text. The answer is given to a function, which closes the dialog or objects."""

    def __init__(
        self, question: str, hint: str, answered: Answer, value: str = "", suggestions: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.question, self.hint, self.answered = question, hint, answered
        self.entry = Input(value, suggester=SuggestFromList(suggestions), select_on_focus=False)
        self.objection = Static()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self.question, "bold"))
            yield self.entry
            yield self.objection
            yield Static(plain(f"{self.hint} Enter confirms, Esc cancels.", FAINT))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.entry.disabled = True
        self.answered(event.value.strip())

    def object(self, reason: str) -> None:
        self.objection.update(plain(reason, BAD))
        self.entry.disabled = False
        self.entry.focus()


class Choose(Dialog):
    """One of a few words, by its key."""

    def __init__(self, question: str, words: Mapping[str, str], answered: Answer) -> None:
        super().__init__()
        self.question, self.words, self.answered = question, words, answered

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self.question, "bold"))
            lines = (keyed(key, word) for key, word in self.words.items())
            yield Static(Text("\n").join(lines))
            yield Static(plain("Press its key, or Esc.", FAINT))

    def on_key(self, event: events.Key) -> None:
        if word := self.words.get(event.key.lower()):
            event.stop()
            self.dismiss()
            self.answered(word)
