import socket
import uuid

import pytest

from phasewatch.daemon.notify import Notifier


@pytest.fixture(params=["path", "abstract"])
def systemd(request, tmp_path_factory, monkeypatch):
    """A socket of the test's own, where systemd's would be."""
    name = str(tmp_path_factory.mktemp("n") / "s") if request.param == "path" else f"@{uuid.uuid4()}"
    monkeypatch.setenv("NOTIFY_SOCKET", name)
    monkeypatch.setenv("WATCHDOG_USEC", "8000000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(name.replace("@", "\0"))
        listener.setblocking(False)
        yield listener


def received(listener):
    messages = []
    while True:
        try:
            messages.append(listener.recv(4096).decode())
        except BlockingIOError:
            return messages


def test_a_daemons_life(systemd):
    notifier = Notifier()
    notifier.ready()
    notifier.progress("2 waiting")
    notifier.stopping()
    assert received(systemd) == ["READY=1", "WATCHDOG=1\nSTATUS=2 waiting", "STOPPING=1"]


def test_pings_come_within_half_the_period_but_not_on_every_turn(systemd):
    times_s = [0.0, 0.5, 1.0, 2.0, 3.9, 4.0]
    notifier = Notifier(clock=iter(times_s).__next__)
    pinged_at = []
    for now in times_s:
        notifier.progress()
        pinged_at += [now for message in received(systemd) if message == "WATCHDOG=1"]
    assert pinged_at == [0.0, 2.0, 4.0]


def test_a_file_name_stays_one_status_line(systemd):
    Notifier().progress("map\nSTOPPING=1\udcff.ctf")
    assert received(systemd) == ["WATCHDOG=1\nSTATUS=map STOPPING=1?.ctf"]


def test_a_missing_socket_is_logged(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))
    Notifier().ready()
    assert "Could not notify systemd" in caplog.text


def test_silent_outside_systemd(monkeypatch, caplog):
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    Notifier().ready()
    assert not caplog.records
