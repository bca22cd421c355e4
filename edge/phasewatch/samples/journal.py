"""What the stored actions add up to, leaving out those that were undone."""

from collections.abc import Iterable

from phasewatch.samples.filing import Filing
from phasewatch.store.actions import ActionRecord, Hold, Method, Relabel, Undo


class Journal:
    def __init__(self, records: Iterable[ActionRecord]) -> None:
        self.records = sorted(records, key=lambda record: record.number)
        self.undone = {each.action.number for each in self.records if isinstance(each.action, Undo)}
        standing = [record for record in self.records if record.number not in self.undone]
        self.filing = Filing(standing)
        self.methods: dict[str, Method] = {}
        self.cnns: dict[str, str | None] = {}
        for record in standing:
            match action := record.action:
                case Hold():
                    self.methods |= action.methods
                    self.cnns |= action.cnns
                case Relabel():
                    self.methods[action.sample], self.cnns[action.sample] = action.method, action.cnn
