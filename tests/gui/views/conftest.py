import gc

import pytest


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """Garbage is collected after each test, and most of that time would go on the libraries."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()
