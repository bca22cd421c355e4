"""What teaching and checking share."""

import numpy as np

from phasewatch.constituents.teaching.declared import Declared
from phasewatch.errors import Refusal
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.naming import UNASSIGNED
from phasewatch.store.actions import Undo
from phasewatch.store.naming_actions import Answer, Answers, Name, Question
from phasewatch.store.records import digest
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore


class Questioning:
    """Asking a person to name points of one sample. Each answer is recorded at once."""

    def __init__(self, store: WritableStore, name: str) -> None:
        self._store, self._models = store, SampleModels(store)
        self._contents = self._models.hold()
        self.sample = sample = self._contents.sample(name)
        if sample.name == UNASSIGNED:
            raise Refusal("Scans in no sample cannot be taught or checked. Assign them to a sample first.")
        if not sample.counted:
            raise Refusal(f"No EBSD field counts in {sample.name}, so there is nothing to ask about.")
        self.declared = sample.grade.declared or Declared()
        self.fields = {field.id: field for field in sample.counted}
        # Equal for equal stores, and new after every action.
        self._rng = np.random.default_rng(
            int(digest(sorted(self.fields), self._contents.journal.last_number), 16)
        )
        self._given: list[tuple[int, Answer]] = []

    @property
    def answered(self) -> int:
        return len(self._given)

    @property
    def has_more(self) -> bool:
        return True

    def draw(self, count: int) -> list[Question]:
        raise NotImplementedError

    def answer(self, question: Question, name: Name | None) -> None:
        """Record an answer, or None for "cannot tell"."""
        answer = Answer(question, name)
        self._given.append((record_action(self._store, Answers((answer,))), answer))

    def take_back(self) -> Question:
        """Undo the last answer, and give its question again."""
        record_action(self._store, Undo(self._given[-1][0]))
        return self._given.pop()[1].question

    def finish(self) -> None:
        """Bring the sample's stored figures up to date with the answers."""
        self._models.label_or_refuse()

    def _question(self, measurement: str, row: int, column: int, weight: float | None = None) -> Question:
        """The id starts with a letter, so that a spreadsheet leaves it as it is."""
        return Question(
            f"{'c' if weight else 'q'}{self._rng.bytes(5).hex()}", measurement, row, column, weight
        )
