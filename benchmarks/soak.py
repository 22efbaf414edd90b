"""A day of stream time, accelerated, with people and streams coming and going.

    python -m benchmarks.soak [HOURS]

A five-minute programme repeats. In the stream `hall`, people with no ids come, overlap and leave. Each
minute a stream with a new name and a clock of its own turns up, and falls silent in the middle of a wave.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil

from benchmarks.rig import SMALL, Rig, taught, timeless
from streamsig.capture.performer import Cue, perform
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Model

FPS = 15
PROGRAMME_SECONDS = 300
VISIT_SECONDS = 60
EPOCH = 1.8e9


def hall() -> Iterator[Frame]:
    people: list[list[np.ndarray]] = [[] for _ in range(PROGRAMME_SECONDS * FPS)]
    for number, enters in enumerate([1, 9, 60, 100, 104, 108, 170, 230, 270]):
        script = [1.0, "wave", 2.0, "punch", 2.0, "clap", 2.0, Cue("wave", seconds=6)]
        for index, pose in enumerate(perform(script, number, fps=FPS).points[: -2 * FPS, 0], enters * FPS):
            people[index].append(pose.astype(float).round(3) + np.array([2 * (number % 3), 0, 0]))
    return (Frame(0, LAYOUTS["kinect20"], np.array(poses).reshape(-1, 20, 3)) for poses in people)


def visitor() -> Iterator[Frame]:
    frames = list(perform([1.0, "clap", 2.0, Cue("wave", seconds=6)], 20, fps=FPS).frames())[: -2 * FPS]
    return (replace(frame, points=frame.points.round(3)) for frame in frames)


def soak(model: Model, periods: int, seconds: int = 3600) -> Iterator[tuple[list[tuple], int, int]]:
    """For each period: its events, the process's memory in bytes, and the frames so far."""
    resident, visiting = timeless(hall()), timeless(visitor())
    with closing(Rig(model)) as rig:
        for period in range(periods):
            events = []
            for index in range(period * seconds * FPS, (period + 1) * seconds * FPS):
                messages = [(b"pose/hall/", resident[index % len(resident)] % (EPOCH + index / FPS))]
                visit, moment = divmod(index, VISIT_SECONDS * FPS)
                if moment < len(visiting):
                    messages.append((b"pose/visit%d/" % visit, visiting[moment] % (moment / FPS)))
                events += [_comparable(event, period * seconds) for event in rig.step(index / FPS, messages)]
            assert rig.stats is not None
            assert rig.stats.dropped == rig.stats.refused == 0
            yield sorted(events), psutil.Process().memory_info().rss, rig.stats.frames


def _comparable(event: Event, elapsed: float) -> tuple:
    """All but the names and numbers that never repeat, with times in frames since the period began."""
    zero = EPOCH + elapsed if event.stream == "hall" else 0
    times = [
        round((moment - zero) * FPS, 1) for moment in (event.time, event.start, event.end or event.start)
    ]
    return event.stream[:4], *times, event.person, event.label, event.reason or "", round(event.confidence, 2)


def main(hours: int = 24) -> None:
    model, began, results = taught(SMALL)[0], time.process_time(), []
    print("| Hour | Frames so far | Event messages | Memory, MB |\n| --- | --- | --- | --- |")
    for hour, (events, memory, frames) in enumerate(soak(model, hours), 1):
        results = [*results[:1], (events, memory)]
        print(f"| {hour} | {frames} | {len(events)} | {memory / 1e6:.1f} |", flush=True)
    (first, before), (last, after) = results[0], results[-1]
    print(f"\nMemory after the first hour: {after / before - 1:+.2%}.")
    print(f"The last hour's events {'equal' if first == last else 'DIFFER FROM'} the first's.")
    print(f"It took {time.process_time() - began:.0f} s of processor time.")
    sys.exit(first != last or after > 1.05 * before)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
