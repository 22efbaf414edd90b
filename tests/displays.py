"""A virtual display, for tests that open a real window."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def virtual_display():
    """Yields the environment for a process that is to use it."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1400x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


def press(key, environment):
    """Type a key into our window, if it is there."""
    window = ["search", "--onlyvisible", "--name", "^streamsig$", "windowfocus"]
    for arguments in (window, ["key", key]):
        subprocess.run(["xdotool", *arguments], env=environment, capture_output=True)
