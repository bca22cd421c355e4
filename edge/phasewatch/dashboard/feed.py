"""Following a store from a thread of its own, so that the interface never waits for a disk."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import get_args

from textual.message import Message

from phasewatch.errors import Refusal
from phasewatch.models.bundle import Kind
from phasewatch.samples.contents import Contents, ContentsReader
from phasewatch.store.health import Health, read_health
from phasewatch.store.models import Candidate
from phasewatch.store.store import Store

POLL_S = 0.1


@dataclass
class ContentsRead(Message):
    contents: Contents
    candidates: list[Candidate]


@dataclass
class HealthRead(Message):
    health: Health
    fault: str | None
    """Why the store could not be read, so that what is shown may be out of date."""


def follow(store: Store, post: Callable[[Message], object], stop: Event) -> None:
    reader = ContentsReader(store)
    told = fault = None
    while not stop.is_set():
        try:
            if fault or reader.changed():
                candidates = [store.models.candidate(kind) for kind in get_args(Kind)]
                post(ContentsRead(reader.read(), [candidate for candidate in candidates if candidate]))
            fault = None
        except (Refusal, OSError) as error:
            fault = f"The store cannot be read, so these figures may be old. {error}"
        if (news := (read_health(store), fault)) != told:
            post(HealthRead(*news))
            told = news
        stop.wait(10 * POLL_S if fault else POLL_S)
