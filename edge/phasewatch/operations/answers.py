"""Handing out questions, and taking the answers back from a file."""

from pathlib import Path

from phasewatch.constituents.names import Constituent
from phasewatch.constituents.teaching.declared import Declared, name_key
from phasewatch.errors import Refusal
from phasewatch.operations.checking import Checking
from phasewatch.operations.sample_models import SampleModels
from phasewatch.samples.contents import Contents
from phasewatch.samples.corrections import name_of
from phasewatch.sheet.tables import read_table
from phasewatch.store.naming_actions import Answer, Answers, Ask, Name, Question
from phasewatch.store.writing.actions import record_action
from phasewatch.store.writing.store import WritableStore
from phasewatch.text import typed_text

CANNOT_TELL = ("", "?", "cannot tell", "can't tell")


def ask(store: WritableStore, sample: str, count: int, as_checks: bool) -> list[Question]:
    """Draw questions, and record them so that their answers can be taken later."""
    from phasewatch.operations.review import Review

    questions = (Checking if as_checks else Review)(store, sample).draw(count)
    record_action(store, Ask(tuple(questions)))
    return questions


def answer_from_file(store: WritableStore, path: Path, by: str | None = None) -> int | None:
    """Record a file's answers as one action and apply them. None if it holds nothing new.

    A file with a fault is refused whole.
    """
    sample_models = SampleModels(store)
    contents = sample_models.reader.read()
    earlier = {given.answer for each in contents.journal.answers.values() for given in each}
    answers = tuple(each for each in _read_answers(path, contents) if each not in earlier)
    if not answers:
        return None
    number = record_action(store, Answers(answers, by and typed_text(by, "the name of who answered")))
    sample_models.label_or_refuse()
    return number


def name_from_text(text: str, declared: Declared | None) -> Name:
    """Read a constituent, a class or `not steel`. Raises Refusal."""
    declared = declared or Declared()
    return name_of(declared.code_of(text), declared.classes)


def _read_answers(path: Path, contents: Contents) -> list[Answer]:
    """In the order of asking. Empty rows after the last answer were not reached, and are no answers."""
    asked, names = contents.journal.questions, dict[str, Name | None]()
    for row in read_table(path, required=("question", "constituent")):
        key, text = row.cells["question"].strip().lower(), row.cells["constituent"]
        try:
            if key not in asked or asked[key].measurement not in contents.by_id:
                raise Refusal(f'this store has asked no question "{row.cells["question"][:60]}".')
            grade = contents.samples[contents.by_id[asked[key].measurement].sample].grade
            name = None if name_key(text) in CANNOT_TELL else name_from_text(text[:100], grade.declared)
            name = None if name == Name(Constituent.UNRESOLVED) else name
            if names.setdefault(key, name) != name:
                raise Refusal(f"an earlier row gives another answer to the question {key}.")
        except Refusal as refusal:
            raise Refusal(f"{path.name}, row {row.number}: {refusal} No answer was taken.") from refusal
    answers = [Answer(question, names[key]) for key, question in asked.items() if key in names]
    while answers and answers[-1].name is None:
        answers.pop()
    return answers
