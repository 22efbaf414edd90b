import os
from pathlib import Path

import pytest

os.environ["STREAMSIG_NO_GOOGLE"] = "1"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not os.environ.get("STREAMSIG_DATA"):
        pytest.skip("STREAMSIG_DATA is not set")
    return Path(os.environ["STREAMSIG_DATA"])
