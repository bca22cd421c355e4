import logging
import os

import pytest

from phasewatch.config import load_config, resolve_config
from phasewatch.daemon.logs import log_to_stderr
from phasewatch.errors import Refusal


def test_paths_are_relative_to_the_file_and_the_command_line_wins(tmp_path):
    file = tmp_path / "lab.toml"
    file.write_text('\ufefffolders = ["in"]\r\nstore = "out"\r\n[analysis.phases]\r\nMatrix = "bcc"\r\n')
    config = resolve_config(file, [], tmp_path / "given", None, must_exist=False)
    assert (config.folders, config.store) == ((tmp_path / "in",), tmp_path / "given")
    assert config.analysis.phases == {"Matrix": "bcc"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("quiet_period = 5", "no key quiet_period. Did you mean quiet_period_s"),
        ("grain_angle_deg = 5", "Did you mean analysis.grain_angle_deg"),
        ("[analysis]\nangle = 5", "no key analysis.angle"),
        ("rescan_s = -1", "rescan_s: Expected `float` > 0"),
        ("time_limit_s = nan", "time_limit_s"),
        ("folders = 'in'", "folders: Expected `array`"),
        ("store = 5", "store: Expected a path"),
        ("[analysis.phases]\nMatrix = 'hcp'", "analysis.phases.*hcp"),
        ("name_patterns = ['(.*)_']", "name_patterns.*no group"),
        ("name_patterns = ['(?P<sample>']", "name_patterns.*missing"),
        ("store = out", "not TOML.*line 1"),
    ],
)
def test_an_error_names_the_key(tmp_path, text, message):
    (tmp_path / "lab.toml").write_text(text)
    with pytest.raises(Refusal, match=message):
        load_config(tmp_path / "lab.toml")


def test_a_run_that_could_not_work_is_refused(tmp_path):
    for folders, store, message in [
        ([], tmp_path, "Name a folder"),
        ([tmp_path], None, "Give --store"),
        ([tmp_path], tmp_path, "store is written there"),
        ([tmp_path / "typo"], tmp_path / "store", "no folder"),
    ]:
        with pytest.raises(Refusal, match=message):
            resolve_config(None, folders, store, None, must_exist=True)


def test_the_journal_gets_one_line_with_a_priority_and_no_time(capfd, monkeypatch):
    logger = logging.getLogger("phasewatch")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(2).st_dev}:{os.fstat(2).st_ino}")
    log_to_stderr(logger.level)
    logger.warning("%s: refused", "two\nlines\x1b[2J.ctf")
    assert capfd.readouterr().err == "<4>two\\nlines\\x1b[2J.ctf: refused\n"
