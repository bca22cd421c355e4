import pytest

from tests.support.daemons import Stepper


@pytest.fixture
def daemon(tmp_path):
    return Stepper(tmp_path / "exports", tmp_path / "store")
