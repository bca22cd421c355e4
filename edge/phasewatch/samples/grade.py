"""A grade: what samples of one kind share. A sample without one is its own grade."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import msgspec

from phasewatch.constituents.names import FIGURES
from phasewatch.constituents.teaching.declared import Declared, name_key, parse_constituents
from phasewatch.errors import Refusal
from phasewatch.sheet.row import SampleRow
from phasewatch.store.naming_actions import SetGrade

Quantity = Literal["percent", "grain_um", "g"]
Rule = Literal["guard", "simple"]
GRADE_FIELDS = (
    *("constituents", "decision"),
    *(f"{side}_{quantity}" for side in ("min", "max") for quantity in get_args(Quantity)),
)
"""Those of a SampleRow that a grade can hold."""


@dataclass(frozen=True)
class Limit:
    name: str
    """One of FIGURES, or a class."""
    quantity: Quantity
    """Area, mean grain diameter, or ASTM grain size number."""
    minimum: float | None
    maximum: float | None


@dataclass(frozen=True)
class Grade:
    name: str
    is_named: bool = False
    """False for a sample that is its own grade."""
    declared: Declared | None = None
    limits: tuple[Limit, ...] = ()
    rule: Rule = "guard"
    questions: tuple[str, ...] = ()
    """What must be settled before there can be a verdict."""

    @property
    def key(self) -> str:
        """Equal for samples that share their teaching. Named grades are compared as classes are."""
        return name_key(self.name) if self.is_named else f"/{self.name}"


class Grades:
    """Values typed for a grade overrule the sheet's row of that name. A sample's limits overrule both."""

    def __init__(self, rows: Mapping[str, SampleRow], typed: Sequence[SetGrade]) -> None:
        self._rows, self._actions = rows, typed
        self._members: dict[str, list[SampleRow]] = defaultdict(list)
        self._typed: dict[str, list[SetGrade]] = defaultdict(list)
        self._names: dict[str, str] = {}
        self._own_rows = {name_key(name): row for name, row in rows.items() if not row.grade}
        for name, row in sorted(rows.items()):
            if row.grade:
                key = name_key(row.grade)
                self._names.setdefault(key, row.grade)
                self._members[key].append(row)
                if name_key(name) == key:
                    self._own_rows[key] = row
        for action in typed:
            self._typed[name_key(action.grade)].append(action)
            self._names.setdefault(name_key(action.grade), action.grade)
        self._grades: dict[str, Grade] = {}
        self._with_own_list: set[str] = set()

    @property
    def names(self) -> list[str]:
        return sorted(self._names.values())

    def with_typed(self, action: SetGrade) -> "Grades":
        return Grades(self._rows, [*self._actions, action])

    def find(self, name: str) -> Grade | None:
        """Find a grade that a sheet or a user has named."""
        return _settled(self._named(name)) if name_key(name) in self._names else None

    def row(self, name: str) -> SampleRow:
        """Give what was typed for a grade, or stands in its own row of the sheet. Raises Refusal."""
        row = self._own_rows.get(name_key(name)) or SampleRow(sample=name)
        for action in self._typed.get(name_key(name), ()):
            from phasewatch.sheet.pairs import row_from_pairs

            row = row_from_pairs(action.pairs, row)
        return row

    def _named(self, name: str) -> Grade:
        key = name_key(name)
        if key not in self._grades:
            grade = Grade(self._names.get(key, name), is_named=True)
            try:
                grade = _overruled(grade, self.row(name))
            except Refusal as refusal:  # the sheet has changed since the values were typed
                grade = replace(grade, questions=(f"The grade {name} cannot be read: {refusal}",))
            if grade.declared:
                self._with_own_list.add(key)
            self._grades[key] = self._filled_from_members(grade)
        return self._grades[key]

    def of_sample(self, sample: str) -> Grade:
        row = self._rows.get(sample)
        name = row.grade if row and row.grade else sample
        if name_key(name) not in self._names:
            return _settled(_overruled(Grade(sample), row)) if row else Grade(sample)
        grade = self._named(name)
        if row is None or row is self._own_rows.get(grade.key):
            return _settled(grade)
        if grade.key in self._with_own_list:
            row = msgspec.structs.replace(row, constituents=None)
        return _settled(_overruled(grade, row))

    def _filled_from_members(self, grade: Grade) -> Grade:
        """A list of constituents in one sample's row serves the whole grade, unless another row differs."""
        texts = {row.constituents for row in self._members.get(grade.key, ()) if row.constituents}
        if grade.declared or not texts:
            return grade
        lists = {_overruled(grade, SampleRow(constituents=text)).declared for text in texts}
        if len(lists) == 1 and None not in lists:
            return replace(grade, declared=lists.pop())
        return replace(grade, questions=(*grade.questions, _unclear_list(grade)))


def _unclear_list(grade: Grade) -> str:
    return (
        f"The rows of the grade {grade.name} do not agree on its constituents. "
        "Make them equal, or set them with `phasewatch grade`."
    )


def _overruled(grade: Grade, row: SampleRow) -> Grade:
    questions, declared = [*grade.questions, *row.questions], grade.declared
    if row.specimen.fault:
        questions.append(row.specimen.fault)
    if row.constituents:
        questions = [each for each in questions if each != _unclear_list(grade)]
        try:
            declared = parse_constituents(row.constituents)
        except Refusal as refusal:
            questions.append(f"The constituents of {row.sample} cannot be read: {refusal}")
    limits = {(name_key(each.name), each.quantity): each for each in grade.limits}
    for own in _limits(row):
        key = name_key(own.name), own.quantity
        shared = limits.get(key, own)
        least = shared.minimum if own.minimum is None else own.minimum
        most = shared.maximum if own.maximum is None else own.maximum
        limits[key] = replace(own, minimum=least, maximum=most)
    return replace(
        grade,
        declared=declared,
        limits=tuple(limits.values()),
        rule=row.decision or grade.rule,
        questions=tuple(dict.fromkeys(questions)),
    )


def _limits(row: SampleRow) -> list[Limit]:
    tables: dict[Quantity, tuple[dict[str, float], dict[str, float]]] = {
        "percent": (row.min_percent, row.max_percent),
        "grain_um": (row.min_grain_um, row.max_grain_um),
        "g": (row.min_g, row.max_g),
    }
    return [
        Limit(name, quantity, least.get(name), most.get(name))
        for quantity, (least, most) in tables.items()
        for name in least | most
    ]


def _settled(grade: Grade) -> Grade:
    """Spell each limit's class as the grade does. A limit that fits nothing is an open question."""
    names = {name_key(name): name for name in FIGURES}
    for each in grade.declared.classes if grade.declared else ():
        names[name_key(each.name)] = names[name_key(f"{each.name} {each.constituent.key}")] = each.name
    limits, questions = [], list(grade.questions)
    for limit in grade.limits:
        if name_key(limit.name) not in names:
            questions.append(
                f'There is a limit on "{limit.name}", which is no constituent or class of {grade.name}. '
                "Add it to the grade's constituents. If the column is a note, add (note) to its heading."
            )
        elif limit.minimum is not None and limit.maximum is not None and limit.minimum > limit.maximum:
            questions.append(
                f"The minimum of {limit.name} is above its maximum. Give both in the sample's own row."
            )
        else:
            limits.append(replace(limit, name=names[name_key(limit.name)]))
    return replace(grade, limits=tuple(limits), questions=tuple(questions))
