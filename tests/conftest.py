import gc
import os

import pytest
from hypothesis import settings

# No deadline: the first example pays for compilation.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # As the command line does.
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TCMLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
