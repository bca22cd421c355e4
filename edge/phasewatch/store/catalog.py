"""The summaries of all records, kept in memory and brought up to date at the cost of what is new."""

from typing import Any

import msgspec

from phasewatch.errors import Damage
from phasewatch.store.actions import ActionRecord
from phasewatch.store.groups import read_attribute
from phasewatch.store.labellings import LabellingRecord
from phasewatch.store.records import MeasurementRecord
from phasewatch.store.store import RecordKind, Store, numbered

# A record refers only to kinds further down, and those are committed before it. Listing in this order
# therefore never meets a reference to a record that was missed.
DECODERS: dict[RecordKind, msgspec.json.Decoder[Any]] = {
    "actions": msgspec.json.Decoder(ActionRecord),
    "measurements": msgspec.json.Decoder(MeasurementRecord),
    "labellings": msgspec.json.Decoder(LabellingRecord),
}


class Catalog:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.actions: dict[str, ActionRecord] = {}
        self.measurements: dict[str, MeasurementRecord] = {}
        self.labellings: dict[str, LabellingRecord] = {}
        self.revision = 0
        """Rises whenever a record comes, goes or is found damaged."""
        self._damage: dict[str, str] = {}

    @property
    def damaged(self) -> list[str]:
        return [message for _, message in sorted(self._damage.items())]

    def refresh(self) -> None:
        indexed = {} if self.revision else self.store.index.read("records")
        unindexed: list[tuple[str, bytes]] = []
        for kind, decoder in DECODERS.items():
            known: dict[str, Any] = getattr(self, kind)
            present = self.store.names(kind)
            for name in known.keys() - present:
                del known[name]
                self._note_missing(f"{kind}/{name}")
            for name in present - known.keys():
                key = f"{kind}/{name}"
                try:
                    summary = indexed.pop(key, None)
                    if summary is None:
                        summary = bytes(read_attribute(self.store.folder / key, "record", msgspec.Raw))
                        unindexed.append((key, summary))
                    known[name] = decoder.decode(summary)
                except Damage as damage:
                    self._note(key, damage)
                except msgspec.DecodeError as error:
                    self._note(key, Damage(self.store.folder / key, error))
                else:
                    self._damage.pop(key, None)
                    self.revision += 1
        for key in (*indexed, *self._skipped_actions()):
            self._note_missing(key)
        self.store.index.write("records", unindexed)

    def _skipped_actions(self) -> list[str]:
        last = max((record.number for record in self.actions.values()), default=0)
        if last == len(self.actions):
            return []
        return [f"actions/{name}" for name in map(numbered, range(1, last)) if name not in self.actions]

    def _note_missing(self, key: str) -> None:
        if not (self.store.folder / key).exists():
            self._note(key, Damage(self.store.folder / key, "it is missing"))

    def _note(self, key: str, damage: Damage) -> None:
        self.revision += key not in self._damage
        self._damage[key] = str(damage)
