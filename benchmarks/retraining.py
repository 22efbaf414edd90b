"""From a correction to the new model in use, and recognition's lag meanwhile.

    python -m benchmarks.retraining

A session watches the synthetic performer at 30 fps, with a model of six gestures and three takes of each. A
correction saves its last three seconds as a counter-example and trains again.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import streamsig
from streamsig.capture.performer import take
from streamsig.capture.sources.performer import PerformerSource
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.updates import Update

LABELS = ("wave", "clap", "punch", "kick", "swipe_left", "swipe_right")
ROUNDS = 3
IDLE_SECONDS = 4


class Lags:
    """A sink that times each frame from when it was due."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    def send(self, update: Update) -> None:
        if update.arrived is not None:
            self.seconds.append(time.monotonic() - update.arrived)

    def close(self) -> None:
        pass

    def read(self) -> str:
        lags, self.seconds = 1000 * np.array(self.seconds), []
        return f"{np.median(lags):.1f} | {lags.max():.1f}"


def worker_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def main() -> None:
    performer, lags = PerformerSource(), Lags()
    performer.improvising = False
    with tempfile.TemporaryDirectory() as root, streamsig.Session(performer, sinks=[lags]) as session:
        folder = TakeFolder(Path(root), LABELS)
        for label in LABELS:
            for seed in range(3):
                folder.save(label, list(take(label, seed).frames()))
        print("| | On the clock, s | Worker's processor time, s | Median lag, ms | Worst lag, ms |")
        print(f"|{' --- |' * 5}")
        for name in ["First training, cold", *["Correction"] * ROUNDS]:
            began, used = time.perf_counter(), worker_seconds()
            if session.model:
                folder.save("none", session.recent(session.recent()[-1].time - 3))
            session.train(root).result()
            clock, processor = time.perf_counter() - began, worker_seconds() - used
            print(f"| {name} | {clock:.2f} | {processor:.2f} | {lags.read()} |")
        time.sleep(IDLE_SECONDS)
        print(f"| Not training | | | {lags.read()} |")
    print(f"\nLoad: {psutil.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
