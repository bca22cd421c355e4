"""Turning all that was answered for a grade into the teaching that one of its samples takes."""

from collections.abc import Sequence
from math import fsum

import msgspec

from phasewatch.constituents.teaching.head import Head
from phasewatch.constituents.teaching.look import mean_look
from phasewatch.operations.labelling import ScanLabeler
from phasewatch.operations.lessons import (
    Lesson,
    head_from,
    lesson_of,
    load_field_grains,
    teaching_fields,
    typical_of,
)
from phasewatch.samples.contents import Contents
from phasewatch.samples.corrections import name_of
from phasewatch.samples.field import Field
from phasewatch.samples.sample import Sample
from phasewatch.samples.statistics import pool
from phasewatch.store.actions import Method, Teaching
from phasewatch.store.labellings import MapLabels, load_labelling
from phasewatch.store.maps import load_grain_map
from phasewatch.store.naming_actions import Correction
from phasewatch.store.records import digest
from phasewatch.store.teaching import Check, Evidence, part_id, part_path
from phasewatch.store.writing.store import WritableStore


class Teacher:
    def __init__(self, store: WritableStore, scans: ScanLabeler) -> None:
        self._store, self._scans = store, scans
        self._lessons: dict[str, tuple[str, Lesson]] = {}
        self._checks: dict[str, tuple[str, list[Check]]] = {}

    def taught(self, contents: Contents, sample: Sample, method: Method) -> Method:
        """Give the method with the grade's teaching as it now stands. No sample changes yet."""
        grade, members = sample.grade, contents.of_grade(sample.grade)
        answered = [each for each in members if any(field.answers for field in each.fields)]
        if not (grade.is_named or grade.declared or answered or method.teaching):
            return method
        head = self.head(members, sample, method.model)
        teaching = Teaching(
            grade.key if grade.is_named else None,
            grade.declared,
            self._keep(head) if head else None,
            None,
            contents.journal.last_number,
        )
        method = msgspec.structs.replace(method, teaching=teaching)
        evidence = tuple(filter(None, (self._evidence(each, method) for each in answered)))
        teaching = msgspec.structs.replace(teaching, evidence=self._keep(evidence) if evidence else None)
        return msgspec.structs.replace(method, teaching=teaching)

    def head(self, members: Sequence[Sample], sample: Sample, model: str) -> Head | None:
        lessons = list(self.lessons(members, model).values())
        return (
            head_from(lessons, sample.grade.declared, self._scans.labeler(model))
            if lessons
            else _untaught(sample)
        )

    def lessons(self, members: Sequence[Sample], model: str, now: bool = False) -> dict[str, Lesson]:
        """Load what the fields teach, by their ids."""
        return {field.id: self._lesson(field, names, model) for field, names in teaching_fields(members, now)}

    def _lesson(self, field: Field, corrections: Sequence[Correction], model: str) -> Lesson:
        key = digest(model, corrections)
        if self._lessons.get(field.id, [None])[0] != key:
            grains = load_field_grains(self._store, field, self._scans.labeler(model))
            self._lessons[field.id] = key, lesson_of(grains, typical_of(grains), corrections)
        return self._lessons[field.id][1]

    def _evidence(self, sample: Sample, method: Method) -> Evidence | None:
        fields = [field for field in sample.counted if field.answers]
        if not fields:
            return None
        labels = [self._scans.label_field(field, method) for field in fields]
        percents = [each.tally.percent | each.tally.class_percent for each in labels]
        totals = pool(percents, [field.steel_area_um2 for field in fields])
        answers = [given for field in fields for given in field.answers]
        return Evidence(
            measurements=tuple(field.id for field in sample.counted),
            look=mean_look([each.look for each in labels]),
            step_um=fsum(field.record.step_um for field in fields) / len(fields),
            percent={name: each.mean for name, each in totals.estimates.items()},
            grains=sum(field.record.grains_min10 for field in sample.counted),
            answers=sum(not given.answer.question.is_check for given in answers),
            checks=tuple(check for pair in zip(fields, labels, strict=True) for check in self._scored(*pair)),
            checked_by=tuple(sorted({given.by for given in answers if given.answer.question.is_check})),
        )

    def _scored(self, field: Field, labels: MapLabels) -> list[Check]:
        answers = [given.answer for given in field.answers if given.answer.question.is_check]
        key = digest(labels.name, answers)
        if answers and self._checks.get(field.id, [None])[0] != key:
            labelling = load_labelling(self._store, labels.measurement, labels.model, labels.head)
            grain_map = load_grain_map(self._store, labels.measurement)
            codes = [labelling.code[grain_map[each.question.row, each.question.column]] for each in answers]
            names = [name_of(code, labelling.classes) for code in codes]
            self._checks[field.id] = key, list(map(Check, answers, names))
        return self._checks[field.id][1] if answers else []

    def _keep(self, part: Head | tuple[Evidence, ...]) -> str:
        content = msgspec.json.encode(part)
        name = part_id(content)
        if not part_path(self._store, name).exists():
            self._store.replace_file(part_path(self._store, name), content)
        return name


def _untaught(sample: Sample) -> Head | None:
    return Head.untaught(sample.grade.declared) if sample.grade.declared else None
