"""Counting with a model that one person of UI-PRMD taught one repetition of each of ten exercises."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import click
import numpy as np

from benchmarks.recordings import uiprmd
from benchmarks.tables import print_table
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.recognition.recognizer import Recognizer
from streamsig.training.config import Config
from streamsig.training.train import train

FPS, HOLD_SECONDS = 30, 2
SPEEDS = {"as recorded": 1, "2 times as fast": 2, "4 times as fast": 4, "half as fast": 0.5}
TUNED_ON = ("1", "5", "7")


def taught(person: str, seed: int = 0) -> Model:
    return train([stream.clips()[1] for stream in _recordings(person, "correct")], Config(), seed)


def measures(model: Model, person: str) -> dict[str, list[float]]:
    """For each exercise: whether each kind of set was counted exactly, and the error of `progress`."""
    rng, result = np.random.default_rng(int(person)), defaultdict(list)
    for stream in _recordings(person, "correct"):
        spans = stream.spans[2 : 2 + rng.integers(4, 9)]
        whole = replace(stream.between(spans[0].start, spans[-1].end), spans=spans)
        frames = np.arange(len(whole.times))
        orders = {kind: np.arange(0, len(frames), speed).astype(int) for kind, speed in SPEEDS.items()}
        orders["with holds"] = frames.repeat(1 + HOLD_SECONDS * FPS * np.isin(frames, _far_points(whole)))
        for kind, order in orders.items():
            count, progress = _followed(model, whole, order)
            result[kind].append(count == len(spans))
            if kind == "as recorded":
                result["progress: mean error"] += [
                    abs(progress[rows] - _covered(whole.points[rows])).mean() for rows in _repetitions(whole)
                ]
    for stream in _recordings(person, "poor"):
        count = _followed(model, stream, np.arange(len(stream.times)))[0]
        result["done poorly"].append(count == len(stream.spans))
        result["done poorly: within one"].append(abs(count - len(stream.spans)) <= 1)
    return result


def _recordings(person: str, form: str) -> list[Recording]:
    return [stream for stream in uiprmd() if (stream.subject, stream.tags["form"]) == (person, form)]


def _repetitions(stream: Recording) -> list[np.ndarray]:
    return [
        np.flatnonzero((stream.times >= span.start) & (stream.times <= span.end)) for span in stream.spans
    ]


def _far_points(stream: Recording) -> list[int]:
    points = stream.points.reshape(len(stream.times), -1)
    return [
        rows[np.linalg.norm(points[rows] - points[rows[0]], axis=1).argmax()] for rows in _repetitions(stream)
    ]


def _covered(points: np.ndarray) -> np.ndarray:
    path = np.cumsum([0, *np.linalg.norm(np.diff(points.reshape(len(points), -1), axis=0), axis=1)])
    return path / path[-1]


def _followed(model: Model, stream: Recording, order: np.ndarray) -> tuple[int, np.ndarray]:
    """The last count of the stream's label, and its progress at these frames, with stillness around."""
    recognizer, label, events, progress = Recognizer(model, stream.layout), stream.spans[0].label, [], []
    for index, frame in enumerate(np.pad(order, FPS, "edge")):
        events += recognizer.push(stream.points[frame], index / FPS)
        progress.append(recognizer.state().people[0].progress[label])
    counts = [
        event.count for event in events + recognizer.close() if event.label == label and event.type == "end"
    ]
    return (counts or [0])[-1], np.array(progress[FPS:])


def rows(seed: int) -> Iterator[Sequence[str]]:
    people = sorted({stream.subject for stream in uiprmd()}, key=int)
    results = {person: measures(taught(person, seed), person) for person in people}
    groups = TUNED_ON, [person for person in people if person not in TUNED_ON], people
    for kind in results[people[0]]:
        means = (np.mean([value for person in group for value in results[person][kind]]) for group in groups)
        yield kind, str(seed), *(f"{mean:.3f}" for mean in means)


@click.command(help=__doc__)
@click.option("--seed", "seeds", type=int, multiple=True, default=(0, 1, 2), show_default=True)
def main(seeds: Sequence[int]) -> None:
    header = "Sets counted exactly", "Seed", "Tuned on", "The rest", "All"
    print_table(header, (row for seed in seeds for row in rows(seed)))


if __name__ == "__main__":
    main()
