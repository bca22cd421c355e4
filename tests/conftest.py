import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public files that holds ebsd/, sem/, ms/ and simulated/."""
    folder = os.environ.get("PHASEWATCH_REAL_DATA")
    if not folder:
        pytest.skip("PHASEWATCH_REAL_DATA is unset")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _private_engine_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHASEWATCH_ENGINE_CACHE", str(tmp_path_factory.mktemp("engines")))
        yield
