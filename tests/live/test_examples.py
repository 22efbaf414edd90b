"""The subscribers in docs/messages.md, which never end and so cannot run with the other examples."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.recognition.messages import Event
from tests.peers import Publisher

PAGE = (Path(__file__).parents[2] / "docs/messages.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r'```python title="(.*?)"\n(.*?)```', PAGE, re.DOTALL))
START = Event(type="start", id=0, stream="cam0", person=2, time=1, label="wave", confidence=0.9, start=0.5)


@pytest.mark.parametrize("name", ["subscribe.py", "subscribe_async.py", "plain_pyzmq.py"])
def test_a_documented_subscriber_prints_the_event(name, closed):
    publisher = closed(Publisher())
    program = EXAMPLES[name].replace(PREDICTIONS, publisher.endpoint)
    with subprocess.Popen([sys.executable, "-uc", program], stdout=subprocess.PIPE, text=True) as process:
        try:
            publisher.await_subscriber()
            publisher.send("event/cam0/", START.message())
            assert process.stdout.readline() == "start cam0 2 wave\n"
        finally:
            process.kill()
