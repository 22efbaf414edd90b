"""Running the command line from tests."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass

from streamsig.cli import main

STREAMSIG = [sys.executable, "-m", "streamsig"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def messages(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments):
    """Run a command in this process."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())
