"""The bundles that a store has used, each under its hash, and the pointers to those in use."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from edge.models.bundle import STARTER_DIR, Bundle, Kind, load_bundle
from edge.refusal import Refusal
from edge.store.damage import Damage
from edge.store.disk import move_in
from edge.store.records import model_hash
from edge.store.store import Store


class Promotion(msgspec.Struct, frozen=True):
    model: str
    previous: str | None
    time: float
    reason: str


class Candidate(msgspec.Struct, frozen=True):
    """A trained model that waits for a person to promote it."""

    model: str
    compared_with: str | None
    summary: str
    changes: dict[str, dict[str, float]]
    """What relabelling would do: points by sample and constituent."""
    report: str | None
    time: float


class _Pointer(msgspec.Struct):
    current: str | None = None
    history: list[Promotion] = []
    candidate: Candidate | None = None


class Models:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.folder / "models"

    def promoted_id(self, kind: Kind) -> str | None:
        return self._pointer(kind).current

    def labeler(self) -> Bundle:
        """The labeler for new samples: the installed starter until another is promoted."""
        current = self.promoted_id("labeler")
        return self.get(current) if current else load_bundle(STARTER_DIR, "labeler")

    def current(self, kind: Kind) -> Bundle | None:
        if kind == "labeler":
            return self.labeler()
        current = self.promoted_id(kind)
        return self.get(current) if current else None

    def get(self, model_id: str) -> Bundle:
        for folder in self._folder.glob(f"{model_hash(model_id)}*"):
            bundle = load_bundle(folder)
            if bundle.sha256 != folder.name:
                raise Damage(folder, f"it is no longer the model {model_id}")
            return bundle
        raise Damage(self._folder, f"the model {model_id} is missing")

    def keep(self, bundle: Bundle) -> Bundle:
        """Copy a bundle in, if it is not there yet, and return the copy."""
        target = self._folder / bundle.sha256
        if not target.exists():
            with self._store.stage() as staged:
                for file in filter(Path.is_file, bundle.folder.iterdir()):
                    shutil.copyfile(file, staged / file.name)
                if load_bundle(staged).sha256 != bundle.sha256:
                    raise Refusal(f"The model in {bundle.folder} changed while it was being copied.")
                with self._store.lock():
                    if not target.exists():
                        move_in(staged, target)
        return self.get(bundle.id)

    def promote(self, bundle: Bundle, reason: str = "") -> None:
        """Use this model for new samples from now on."""
        self.keep(bundle)
        kind = bundle.manifest.kind
        with self._changing(kind) as pointer:
            previous = self._current_id(kind)
            if previous != bundle.id:
                pointer.history.append(Promotion(bundle.id, previous, time.time(), reason))
            pointer.current, pointer.candidate = bundle.id, None

    def rollback(self, kind: Kind) -> Bundle | None:
        """Undo the last promotion that still stands, and return the model that is then in use."""
        with self._changing(kind) as pointer:
            if not pointer.history:
                raise Refusal(f"No {kind} model has been promoted, so there is nothing to roll back.")
            pointer.current = pointer.history.pop().previous
            return self.get(pointer.current) if pointer.current else None

    def history(self, kind: Kind) -> list[Promotion]:
        """The promotions that have not been rolled back, oldest first."""
        return self._pointer(kind).history

    def propose(
        self,
        bundle: Bundle,
        summary: str,
        changes: dict[str, dict[str, float]] | None = None,
        report: Path | None = None,
    ) -> None:
        self.keep(bundle)
        kind = bundle.manifest.kind
        with self._changing(kind) as pointer:
            report_path = str(report) if report else None
            pointer.candidate = Candidate(
                bundle.id, self._current_id(kind), summary, changes or {}, report_path, time.time()
            )

    def candidate(self, kind: Kind) -> Candidate | None:
        return self._pointer(kind).candidate

    def withdraw(self, kind: Kind) -> None:
        with self._changing(kind) as pointer:
            pointer.candidate = None

    def _current_id(self, kind: Kind) -> str | None:
        """The starter is copied in, so that its id still resolves after an upgrade."""
        current = self.promoted_id(kind)
        return self.keep(self.labeler()).id if current is None and kind == "labeler" else current

    def _pointer(self, kind: Kind) -> _Pointer:
        path = self._folder / f"{kind}.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=_Pointer)
        except FileNotFoundError:
            return _Pointer()
        except (OSError, ValueError) as error:
            raise Damage(path, error) from error

    @contextmanager
    def _changing(self, kind: Kind) -> Iterator[_Pointer]:
        with self._store.lock():
            pointer = self._pointer(kind)
            yield pointer
            self._store.replace_file(self._folder / f"{kind}.json", msgspec.json.encode(pointer))
