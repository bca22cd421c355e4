"""The top of every screen: where the user is, and whether the daemon lives."""

import shlex
from pathlib import Path

from rich.text import Text
from textual.widgets import Static

from edge.dashboard.marks import DOUBT, FAINT, GOOD, plain
from edge.reports.wording import counted, short_time
from edge.store.health import Health


class HealthBar(Static):
    def show(self, health: Health, store_dir: Path, fault: str | None) -> None:
        alarms = [*([fault] if fault else []), *health.problems]
        if health.state == "running":
            lines = [_running(health)]
        else:
            lines = [plain(line) for line in _not_running(health, store_dir)]
        lines += [plain(f"■ {alarm}") for alarm in alarms[:3]]
        content = Text("\n").join(lines)
        if content != self.content:
            self.set_class(health.state != "running" or bool(alarms), "alarm")
            self.update(content)


def _running(health: Health) -> Text:
    work = f"{counted(health.queued, 'file')} in the queue" if health.queued else "queue empty"
    if health.working_on and not health.queued:
        work = "analysing"
    return Text.assemble(
        ("● watching", f"bold {GOOD}"),
        "  ",
        (work, DOUBT if health.queued or health.working_on else ""),
        "  ",
        plain(" · ".join(filter(None, (health.model, health.runner))), FAINT),
    )


def _not_running(health: Health, store_dir: Path) -> list[str]:
    since = f" since {short_time(health.heartbeat)}" if health.heartbeat else ""
    if health.state == "stalled":
        return [f"■ DAEMON NOT RESPONDING{since}. Restart it (process {health.pid})."]
    state = "STOPPED" if health.state == "stopped" else "NOT STARTED"
    command = shlex.join(["phasewatch", "watch", *(health.folders or ["FOLDER"]), "--store", str(store_dir)])
    return [f"■ DAEMON {state}{since}. New scans are not being analysed.", f"  {command}"]
