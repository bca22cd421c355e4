"""What samples need beyond the records' summaries. What takes arrays to work out is kept in the index."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from phasewatch.errors import Refusal
from phasewatch.store.labellings import MapLabels, summarize
from phasewatch.store.naming_actions import Correction, Name
from phasewatch.store.records import digest
from phasewatch.store.store import Store
from phasewatch.store.teaching import Evidence, load_part

Value = TypeVar("Value")


class Lookup:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._evidence: dict[str, tuple[Evidence, ...]] = {}
        self._fraction_errors: dict[str, float | None] = {}

    def corrected(self, labels: MapLabels, corrections: Sequence[Correction]) -> MapLabels:
        """Summarize a labelling again, with the corrections applied."""

        def work() -> MapLabels:
            from phasewatch.samples.regions import load_names

            found = load_names(self.store, labels, corrections)
            return summarize(labels.measurement, found.labelling, found.grains, labels.head, labels.look)

        return self.remembered(("summary", labels.name, corrections), MapLabels, work)

    def names_at(
        self, labels: MapLabels, corrections: Sequence[Correction], points: Sequence[tuple[int, int]]
    ) -> list[Name]:
        """Give the name that each point has once the corrections are applied."""

        def work() -> list[Name]:
            from phasewatch.samples.corrections import name_of
            from phasewatch.samples.regions import load_names

            found = load_names(self.store, labels, corrections)
            return [
                name_of(found.labelling.code[found.grains.grain_map[at]], labels.classes) for at in points
            ]

        return self.remembered(("names", labels.name, corrections, points), list[Name], work)

    def remembered(self, depends_on: Any, value_type: type[Value], work: Callable[[], Value]) -> Value:
        """Do the work once for all processes. depends_on must hold all that can change its result."""
        key = digest(depends_on)
        if key not in self._derived:  # another process may have done it since the table was read
            self._derived.update(self.store.index.read("derived", [key]))
        if key not in self._derived:
            self._derived[key] = msgspec.json.encode(work())
            self.store.index.write("derived", [(key, self._derived[key])])
        return msgspec.json.decode(self._derived[key], type=value_type)

    def evidence(self, name: str) -> tuple[Evidence, ...]:
        if name not in self._evidence:
            self._evidence[name] = load_part(self.store, name, tuple[Evidence, ...])
        return self._evidence[name]

    def fraction_error(self, model: str) -> float | None:
        """Give a model's mean error in points, for labellings that state no error of their own."""
        if model not in self._fraction_errors:
            with suppress(Refusal):  # the figures stand without it, and doctor names the damage
                self._fraction_errors[model] = self.store.models.get(model).manifest.scores.get(
                    "fraction_error"
                )
        return self._fraction_errors.get(model)

    @cached_property
    def _derived(self) -> dict[str, bytes]:
        return self.store.index.read("derived")
