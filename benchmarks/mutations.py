"""Seeded mutations of pose messages and of model files, under a memory cap, beside a healthy stream.

    python -m benchmarks.mutations [MESSAGES [MODEL_FILES [SEED]]]

A refusal is the only failure allowed. Any other error, a crash or a hang ends the run with a traceback.
"""

import faulthandler
import io
import json
import logging
import random
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.rig import SMALL, Rig, taught, timeless
from streamsig.capture.network.pose_message import encode
from streamsig.capture.performer import perform, take
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load, save
from streamsig.recognition.recognizer import Recognizer

MEMORY_CAP = 3 << 30
HANG_SECONDS = 120
MESSAGES_A_FRAME = 20
HEALTHY = [1.0, "wave", 1.5, "punch", 1.5, "clap", 1.5]
ODD_VALUES = [
    *(None, True, "", "x", "\ud800", "\x1b[2J", "a" * 500, [], {}, [[]], [None], [0, 0], [0, 0, 0], [[1, 2]]),
    *(0, 1, -1, 2, 3, 0.5, 255, 10**4, 10**6, 2**31, 2**63, 10**30, 1e-300, -1e9, 1e9, 1e13, 1e308),
    *(float("nan"), float("inf"), *LAYOUTS, "image", "fused", "psf", "glds", "0.npy", "3.npy"),
]
ODD_BYTES = [
    b"[" * 5000,
    b'{"a":' * 2000,
    b"9" * 400,
    b"\xff",
    b"\x00",
    b'"',
    b",",
    b"]",
    b"e99",
    b"-",
    b"null",
]
# The papers' methods, cut down until a model is quick to load.
ARMS = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")]
SMALL_PSF = {"frames": 4, "joint_paths": {"level": 2}, "evolution": {"depth": 1}, "network": {"epochs": 2}}
CONFIGS = [
    SMALL,
    {"method": "psf", "body": {"joints": ARMS}, "psf": {**SMALL_PSF, "stream": {"windows": 500}}},
    {"method": "glds", "glds": {"stream": {"atoms": 12, "training_steps": 1000}}},
]


def mutate_bytes(data: bytes, rng: random.Random) -> bytes:
    at, span = rng.randrange(len(data)), rng.choice([1, 1, 2, 8, 100])
    middle = rng.choice([b"", rng.randbytes(span), rng.choice(ODD_BYTES), data[at : at + span] * 2])
    return data[:at] if rng.random() < 0.1 else data[:at] + middle + data[at + span :]


def mutate_value(value: Any, rng: random.Random) -> Any:
    """A copy of a JSON value with one change somewhere in it."""
    if isinstance(value, dict) and value and rng.random() < 0.97:
        key = rng.choices(list(value), [4 if type(it) in (dict, list) else 1 for it in value.values()])[0]
        without = {name: child for name, child in value.items() if name != key}
        return without if rng.random() < 0.05 else {**value, key: mutate_value(value[key], rng)}
    if isinstance(value, list) and value and rng.random() < 0.95:
        at = rng.randrange(len(value))
        if rng.random() < 0.8:
            return [*value[:at], mutate_value(value[at], rng), *value[at + 1 :]]
        return rng.choice(
            [value[:at], value[::-1], value * 2, value + [value[at]] * rng.choice([1, 10, 120])]
        )
    if type(value) in (int, float) and rng.random() < 0.5:
        return rng.choice([value + 1, value - 1, -value, value * 2, value * 1000, value // 2])
    return rng.choice(ODD_VALUES)


def mutated_messages(seed: int) -> Iterator[list[bytes]]:
    """Endless. They are of a few streams whose people wave, so that those let in meet open events."""
    rng, frames = random.Random(seed), list(perform([0.5, "wave"], 3, fps=15).frames())
    plain = [json.loads(encode(replace(frame, points=frame.points.round(3)))) for frame in frames]
    extras = [{}, {"layout": None, "joints": list(LAYOUTS["kinect20"].joints)}, {"axes": "x,y,z"}]
    for step, message in enumerate(cycle(plain)):
        for number, extra in enumerate(extras):
            people = [{**message["people"][0], "confidence": [0.9] * 20}] if number else message["people"]
            value, kind = {**message, **extra, "time": step / 15, "people": people}, rng.random()
            while kind < 0.7 and (value := mutate_value(value, rng)) and rng.random() < 0.3:
                pass
            name, body = b"mutant%d/" % number, json.dumps(value).encode()
            if 0.7 <= kind < 0.94:
                body = mutate_bytes(body, rng)
            elif 0.94 <= kind < 0.98:
                name = mutate_bytes(name, rng)
            bodies = [body] if kind < 0.98 else rng.choice([[], [body, b""], [body] * 50, [body * 2000]])
            yield [b"pose/" + name, *bodies]


def try_messages(model: Model, count: int, seed: int) -> int:
    """How many were refused."""
    frames = list(perform(HEALTHY, 7).frames())
    bodies, steps = timeless(frames), -(-count // MESSAGES_A_FRAME)
    alone, usual, beside, mutants = Recognizer(model), [], [], mutated_messages(seed)
    with closing(Rig(model)) as rig:
        for step in range(steps + 60):  # the stats are up to a second old
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            messages = [next(mutants) for _ in range(min(MESSAGES_A_FRAME, count - step * MESSAGES_A_FRAME))]
            messages.append([b"pose/healthy/", bodies[step % len(frames)] % (step / 30)])
            beside += [event for event in rig.step(step / 30, messages) if event.stream == "healthy"]
            usual += alone.push_frame(replace(frames[step % len(frames)], time=step / 30))
        assert usual
        assert _told(beside) == _told(usual), "the healthy stream noticed"
        assert rig.stats is not None
        return rig.stats.refused


def mutated_file(data: bytes, rng: random.Random) -> bytes:
    """Most changes are made inside the zip, or its checksums would catch them all."""
    if (kind := rng.random()) < 0.15:
        return mutate_bytes(data, rng) if kind < 0.07 else data[:-2000] + mutate_bytes(data[-2000:], rng)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in entries if name != "model.json"])
    if kind < 0.55:
        document = json.loads(entries["model.json"])
        key = "variants" if rng.random() < 0.9 else rng.choice(list(document))
        entries["model.json"] = json.dumps({**document, key: mutate_value(document[key], rng)}).encode()
    elif kind < 0.65:
        entries[name] = mutate_bytes(entries[name][:128], rng) + entries[name][128:]
    else:
        np.save(file := io.BytesIO(), _mutate_array(np.load(io.BytesIO(entries[name])), rng))
        entries[name] = file.getvalue()
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        for name, entry in entries.items():
            archive.writestr(name, entry)
    return result.getvalue()


def _mutate_array(array: np.ndarray, rng: random.Random) -> np.ndarray:
    if array.size and rng.random() < 0.5:
        odd = np.array(rng.choice([0, -1, 1, 40, 10**6, 2**31 - 1, 1e-38, 3e38, np.nan, np.inf]))
        array.flat[rng.choice([rng.randrange(array.size), slice(None)])] = odd.astype(array.dtype)
        return array
    shapes = [array[:-1], array[:0], array[..., :-1], array[None], array.T, np.concatenate([array, array])]
    return rng.choice(
        [*shapes, array.astype(rng.choice(["f2", "f8", "i1", "i4", "u8", "?", "c8", ">f4", "O"]))]
    )


def try_model_files(models: list[Model], count: int, seed: int) -> int:
    """How many were refused. The others must recognize a stream and label a clip, or refuse those."""
    clip, frames = take("wave", 9, fps=15), list(perform(HEALTHY, 7).frames())
    healthy, beside, refused, originals = Recognizer(models[0]), [], 0, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mutant.ssm"
        for model in models:
            save(model, path)
            originals.append(path.read_bytes())
        for number in range(count):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                path.write_bytes(mutated_file(originals[number % len(models)], random.Random(seed + number)))
                recognizer = Recognizer(mutant := load(path))
                for frame in clip.frames():
                    json.dumps([said.message() for said in recognizer.push_frame(frame)], allow_nan=False)
                json.dumps(
                    [recognizer.state().message(), mutant.probabilities([clip]).tolist()], allow_nan=False
                )
            except StreamsigError:
                refused += 1
            except Exception as error:
                error.add_note(
                    f"Mutation {number} of seed {seed}, of a {models[number % len(models)].method} model"
                )
                raise
            beside += healthy.push_frame(replace(frames[number % len(frames)], time=number / 30))
    alone = Recognizer(models[0])
    usual = [e for n in range(count) for e in alone.push_frame(replace(frames[n % len(frames)], time=n / 30))]
    assert _told(beside) == _told(usual), "the healthy stream noticed"
    return refused


def _told(events: list) -> list[tuple]:
    return [(event.label, event.person, event.time, event.start, event.end, event.reason) for event in events]


def cap_memory() -> None:
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def main(messages: int = 100_000, files: int = 2000, seed: int = 0) -> None:
    models = taught(*CONFIGS)
    logging.disable(logging.WARNING)
    np.seterr(all="ignore")
    faulthandler.enable()
    cap_memory()
    print("| Mutations of | Tried | Refused | Processor time, s |\n| --- | --- | --- | --- |")
    for what, count, work in [
        ("pose messages", messages, lambda: try_messages(models[0], messages, seed)),
        ("model files", files, lambda: try_model_files(models, files, seed)),
    ]:
        began, refused = time.process_time(), work() if count else 0
        print(f"| {what} | {count} | {refused} | {time.process_time() - began:.0f} |", flush=True)
    print("\nNo crash, no hang, and the healthy stream gave its usual events.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
