import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import streamsig
from benchmarks.soak import PROGRAMME_SECONDS, soak
from streamsig.capture.network.keys import generate
from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording
from tests.peers import assert_paired

ROOT = Path(__file__).parents[2]
ROUTINE = list(perform([1.0, "wave", 1.5, "punch", 1.5], 7).frames())
WATCHED_RUN = """
import json, sys, threading
from numba.core.dispatcher import Dispatcher
from threadpoolctl import threadpool_info
import streamsig

late, compile = [], Dispatcher.compile
def watched(kernel, signature):
    if threading.current_thread() is not threading.main_thread():
        late.append(kernel.__name__)
    return compile(kernel, signature)
Dispatcher.compile = watched
events = streamsig.recognize(*sys.argv[1:], speed=4, states=True)
next(events)
threads = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
ends = [event.label for event in events if event.type == "end"]
print(json.dumps([ends, late, max(threads, default=1), sorted(sys.modules)]))
"""
UNTIDY_RUN = """
import sys, threading, streamsig
from tests.peers import free_endpoint

_, recording, model, public, secret = sys.argv
events, endpoint = streamsig.recognize(recording, model, states=True), free_endpoint()
frames = streamsig.open_source(endpoint, bind=True, key=secret, allow=public)
sender = streamsig.PoseSender(endpoint, connect=True, key=secret, server_key=public)
sending = map(sender.send, streamsig.open_source(recording))
threading.Thread(target=list, args=[sending], daemon=True).start()
next(frames), next(events)
"""
FIRST_RUN = """
import logging, numba
from streamsig.compiling import announce_compiling

logging.basicConfig(level="INFO")
with announce_compiling():
    assert numba.njit(cache=True)(lambda x: x + 1)(1) == 2
    assert numba.njit(cache=True)(lambda x: x + 2)(1) == 3
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    write_recording(path := tmp_path_factory.mktemp("loop") / "take.csv", ROUTINE)
    return path


def test_recognize_loses_nothing_to_a_slow_consumer(performer_model, recording):
    events = []
    for event in streamsig.recognize(recording, performer_model, speed=4):
        time.sleep(0 if events else 1)
        events.append(event)
    alone = streamsig.Recognizer(performer_model, stream="take")
    assert events == [event for frame in ROUTINE for event in alone.push_frame(frame)]
    assert [end["label"] for end in assert_paired(events)] == ["wave", "punch"]


def test_recognize_gives_states_and_stops_after_its_seconds(performer_model_path, recording):
    messages = list(streamsig.recognize([recording], performer_model_path, states=True, seconds=0.5))
    assert {message.type for message in messages} == {"state"}
    assert messages[-1].time < ROUTINE[-1].time


def test_the_loop_waits_for_no_kernel_thread_pool_or_heavy_library(performer_model_path, recording):
    command = [sys.executable, "-c", WATCHED_RUN, recording, performer_model_path]
    *seen, modules = json.loads(
        subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})
    )
    assert seen == [["wave", "punch"], [], 1]
    heavy = {"sklearn", "tensorly", "torch", "matplotlib", "cv2", "mediapipe", "rich", "scipy.optimize"}
    assert not heavy & set(modules)


def test_a_first_run_says_once_that_it_is_compiling(tmp_path):
    (script := tmp_path / "script.py").write_text(FIRST_RUN)
    runs = [
        subprocess.run([sys.executable, script], capture_output=True, text=True, check=True) for _ in range(2)
    ]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]


def test_a_program_that_leaves_its_generators_open_still_exits(performer_model_path, recording, tmp_path):
    command = [sys.executable, "-c", UNTIDY_RUN, recording, performer_model_path, *generate(tmp_path / "key")]
    assert subprocess.run(command, capture_output=True, cwd=ROOT, timeout=120, check=True).stderr == b""


def test_a_short_soak_repeats_its_events_in_the_same_memory(performer_model):
    (first, before, _), (last, after, _) = soak(performer_model, 2, PROGRAMME_SECONDS)
    assert first == last
    assert {event[-2] for event in first} == {"", "finished", "left", "silent"}
    assert after < 1.05 * before
