import shutil

import pytest

from phasewatch.store.writing.store import WritableStore
from tests.support.labs import striped_lab


@pytest.fixture
def lab_store(tmp_path, tmp_path_factory):
    """A copy of the striped lab, which is built once."""
    original = tmp_path_factory.getbasetemp() / "striped-lab"
    if not original.exists():
        striped_lab(tmp_path / "built").folder.rename(original)
    return WritableStore(shutil.copytree(original, tmp_path / "store"))
