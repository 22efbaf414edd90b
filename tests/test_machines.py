"""Machines unlike a developer's. Windows is played by stand-ins."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import zmq

import streamsig
from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording
from streamsig.cli.interruption import on_interruption
from tests.commands import STREAMSIG, run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and XDG's folders")
ONE_KERNEL = """
import numpy as np
from streamsig.pose.tracker import Tracker
print(Tracker().update(0.0, np.eye(3)[None]))
"""


@pytest.fixture
def recording(tmp_path):
    write_recording(path := tmp_path / "wave.csv", perform([1.0, "wave", 1.0], 7).frames())
    return path


@linux_only
@pytest.mark.parametrize("first", ["", "import numba"])
def test_a_read_only_install_with_no_home_runs_and_leaves_nothing_behind(tmp_path, first):
    package = tmp_path / "streamsig"
    shutil.copytree(Path(streamsig.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in a folder's place does.
    for blocked in (package / "__pycache__", package / "pose/__pycache__", home := tmp_path / "home"):
        blocked.touch()
    (temporary := tmp_path / "tmp").mkdir()
    environment = {"HOME": str(home), "TMPDIR": str(temporary)}
    command = [sys.executable, "-c", first + ONE_KERNEL]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "[0]\n", done.stderr
    assert "NUMBA_CACHE_DIR" in done.stderr
    assert not list(temporary.iterdir())


@linux_only
@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["info"], ["detect", "wave.csv"], ["live", "wave.csv", "--no-publish", "--speed", "inf"]],
    ids=lambda arguments: arguments[0],
)
def test_a_full_disk_on_standard_output_is_an_error_like_any_other(recording, arguments):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*STREAMSIG, *arguments],
            cwd=recording.parent,
            env=environment,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 2, done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot write")
    assert "No space left" in done.stderr
    assert "Traceback" not in done.stderr


def test_running_out_of_memory_names_the_way_out_and_keeps_the_earlier_model(recording, monkeypatch):
    monkeypatch.setattr("streamsig.cli.train.as_dataset", lambda *_, **__: bytearray(1 << 60))
    (model := recording.with_suffix(".ssm")).write_text("earlier")
    outcome = run("train", recording, "-o", model)
    assert (outcome.status, model.read_text()) == (2, "earlier")
    assert "memory ran out" in outcome.err
    assert "`joints` under [body]" in outcome.err


@pytest.mark.parametrize("command", [["detect"], ["live", "--no-publish", "--no-window", "--speed", "inf"]])
def test_a_closed_pipe_on_windows_ends_the_command_quietly(recording, monkeypatch, command):
    def write(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("streamsig.errors.sys", type("Windows", (), {"platform": "win32"}))
    monkeypatch.setattr("streamsig.cli.detect.print_json", write)
    monkeypatch.setattr("streamsig.live.sinks.stdout.print_message", write)
    monkeypatch.setattr(sys, "stdout", sys.stdout)  # click replaces both after a closed pipe
    monkeypatch.setattr(sys, "stderr", sys.stderr)
    outcome = run(*command, recording, "--json")
    assert outcome.status == 1
    assert "Invalid argument" not in outcome.err


@pytest.mark.skipif(not hasattr(signal, "SIGUSR1"), reason="another signal plays Ctrl-Break")
def test_ctrl_break_stops_a_run_in_good_order(monkeypatch):
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    stops = []
    with on_interruption(lambda: stops.append(True), grace=60):
        assert callable(signal.getsignal(signal.SIGBREAK))
        signal.raise_signal(signal.SIGBREAK)
    assert stops == [True]


def test_where_there_is_no_ipc_the_message_names_tcp(monkeypatch):
    monkeypatch.setattr(zmq, "has", lambda capability: capability != "ipc")
    with pytest.raises(streamsig.StreamsigError, match=r"no ipc://.*tcp://"):
        streamsig.PoseSender("ipc://poses")


def test_what_a_first_run_precompiles_is_what_a_step_needs(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "streamsig.recognition.precompile"], env=environment, check=True)
    program = """
import inspect, streamsig
from streamsig.capture.performer import perform
from streamsig.glds.subspace import _realise
list(streamsig.Recognizer(model := streamsig.load()).detect(perform([2.0]).frames()))
_step = inspect.getmodule(model.variants[0].decoder)._step
print([(len(kernel.stats.cache_hits), len(kernel.stats.cache_misses)) for kernel in (_realise, _step)])
"""
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout == "[(1, 0), (1, 0)]\n", done.stderr
