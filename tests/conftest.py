import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from streamsig.capture.performer import take
from streamsig.recognition.model_file import save
from streamsig.training.config import Config
from streamsig.training.train import train

os.environ["STREAMSIG_NO_GOOGLE"] = "1"
# The tests run in several processes already; pools of threads in each would only fight for the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
threadpool_limits(1)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not os.environ.get("STREAMSIG_DATA"):
        pytest.skip("STREAMSIG_DATA is not set")
    return Path(os.environ["STREAMSIG_DATA"])


@pytest.fixture(scope="session")
def performer_model():
    """The default model, taught three takes of each of three gestures."""
    takes = [take(label, seed) for label in ("wave", "clap", "punch") for seed in range(3)]
    return train(takes, Config())


@pytest.fixture(scope="session")
def performer_model_path(performer_model, tmp_path_factory):
    save(performer_model, path := tmp_path_factory.mktemp("model") / "gestures.ssm")
    return path


@pytest.fixture
def closed():
    """Closes what it is given when the test ends."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))
