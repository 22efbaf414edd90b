"""Counting with no model, offline and live: `python -m benchmarks.counting`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.recordings import repcount, talking, uiprmd
from benchmarks.tables import print_table
from benchmarks.timing import side_by_side
from streamsig.counting.counter import RepetitionCounter
from streamsig.counting.offline import count
from streamsig.pose.recording import Recording
from streamsig.recognition.model_file import load
from streamsig.recognition.recognizer import Recognizer

Counter = Callable[[Recording], list[int]]
"""Gives the count of each set."""
TUNED_TALKER = "108"
TUNED_PATIENTS = ("1", "2", "4")


def offline(recording: Recording) -> list[int]:
    return [found.count for found in count(recording)]


def live(recording: Recording) -> list[int]:
    counter, counts = RepetitionCounter(), [0]
    events = [event for frame in recording.frames() for event in counter.push_frame(frame)]
    for event in [*events, *counter.close()]:
        if event.count is not None:
            counts += [0] * (event.count < counts[-1])
            counts[-1] = event.count
    return [number for number in counts if number]


COUNTERS = {"`count`": offline, "`live --count`": live}


def errors(counter: Counter, videos: Sequence[Recording]) -> np.ndarray:
    """(videos, 2): the relative error of the sum of all sets, and whether that is within one."""
    true = np.array([int(video.tags["count"]) for video in videos])
    error = np.abs([sum(counter(video)) for video in videos] - true)
    return np.column_stack([error / true, error <= 1])


def exercise_videos() -> tuple[list[Recording], list[Recording]]:
    """RepCount's videos that have repetitions: every second one, which was tuned on, and the rest."""
    tuned, rest = ([it for it in repcount()[first::2] if int(it.tags["count"])] for first in (0, 1))
    return tuned, rest


def _repcount_row(name: str, counter: Counter) -> list[str]:
    parts = [errors(counter, videos) for videos in exercise_videos()]
    return [name, *("{:.3f}; {:.2f}".format(*part.mean(axis=0)) for part in [*parts, np.concatenate(parts)])]


def _talking_row(name: str, counter: Counter) -> list[str]:
    parts = [
        [number for it in talking() if (it.subject == TUNED_TALKER) == tuned for number in counter(it)]
        for tuned in (True, False)
    ]
    return [name, *(f"{sum(n >= 3 for n in part)}; {len(part)}" for part in [*parts, parts[0] + parts[1]])]


def _uiprmd_row(name: str, counter: Counter, form: str) -> list[str]:
    recordings = [it for it in uiprmd() if it.tags["form"] == form]
    error = np.abs([sum(counter(it)) - len(it.spans or ()) for it in recordings])
    tuned = np.array([it.subject in TUNED_PATIENTS for it in recordings])
    parts = (error[tuned], error[~tuned], error)
    return [f"{name}, {form}", *(f"{np.mean(part == 0):.2f}; {np.mean(part <= 1):.2f}" for part in parts)]


def _speed_row(minutes: float) -> list[str]:
    points = np.concatenate([it.points for it in uiprmd()])[: round(minutes * 60 * 30)]
    recording = replace(uiprmd()[0], times=np.arange(len(points)) / 30, points=points, spans=None)
    frames, model = list(recording.frames()), load(None)

    def push(recognizer: Recognizer | RepetitionCounter) -> None:
        for frame in frames:
            recognizer.push_frame(frame)

    work = {
        "model": lambda: push(Recognizer(model)),
        "offline": lambda: count(recording),
        "live": lambda: push(RepetitionCounter()),
    }
    seconds = side_by_side(work, rounds=2)
    return [
        f"{minutes:g} minutes",
        *(f"{seconds[name] / seconds['model']:.2f}" for name in ("offline", "live")),
    ]


def main() -> None:
    parts = ["Tuned on", "The rest", "All"]
    print_table(
        ["RepCount: relative error; within one", *parts], (_repcount_row(*it) for it in COUNTERS.items())
    )
    print_table(
        ["Talking: sets of three or more; all sets", *parts], (_talking_row(*it) for it in COUNTERS.items())
    )
    print_table(
        ["UI-PRMD: exactly right; within one", *parts],
        (_uiprmd_row(*it, form) for form in ("correct", "poor") for it in COUNTERS.items()),
    )
    print_table(["Time, against recognizing with the starter model", *COUNTERS], map(_speed_row, (0.5, 10)))


if __name__ == "__main__":
    main()
