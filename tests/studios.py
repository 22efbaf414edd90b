"""Running `streamsig studio` in a process of its own, and talking to it as its page does."""

import http.client
import json
import socket
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from tests.commands import STREAMSIG


def with_takes(folder, labels, count=3, track="body"):
    """Fill a data set as the studio would."""
    for label in labels:
        (folder / label).mkdir(parents=True)
        for seed in range(count):
            write_recording(
                folder / label / f"take_{seed + 1:03}.csv", take(label, seed, track=track).frames()
            )
    return folder


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RunningStudio:
    def __init__(self, folder, process):
        self.folder, self.process = folder, process
        self.address = process.stdout.readline().strip()
        assert self.address, "the studio did not start"
        self.port, self.prefix = urlsplit(self.address).port, urlsplit(self.address).path

    def request(self, path, body=None, headers=None, **query):
        """The response, with its `body`. A path that does not start with `/` gets the secret."""
        target = (path if path.startswith("/") else self.prefix + path) + f"?{urlencode(query)}" * bool(query)
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", target, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
        return response

    def command(self, type, **fields):
        response = self.request("command", json.dumps({"type": type, **fields}))
        assert response.status == 200, response.body
        return json.loads(response.body)

    def refusal(self, type, **fields):
        response = self.request("command", json.dumps({"type": type, **fields}))
        assert response.status == 400
        return response.body.decode()


@contextmanager
def running_studio(folder, *options, program=STREAMSIG, **popen):
    command = [*program, "studio", str(folder), "--no-browser", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            yield RunningStudio(folder, process)
        finally:
            process.terminate()
