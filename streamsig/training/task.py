"""What a method is given to learn from, and what it gives back.

The `fit` module of each method's package has two functions:

    def fit_clips(task: Task) -> ClipFit
    def fit_stream(task: Task, episodes: list[Episode]) -> StreamFit
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, between, silent
from streamsig.recognition.readout import ClipReadout, StreamReadout
from streamsig.training.config import Config

Backend = Literal["streamsig", "iisignature"]


@dataclass(frozen=True)
class RunOptions:
    """How to train, as opposed to what."""

    seed: int = 0
    device: str = "cpu"
    backend: Backend = "streamsig"
    progress: Progress = silent


@dataclass(frozen=True, eq=False)
class Task:
    """Every recording here is already on the body's joints, axes and number of people."""

    config: Config
    run: RunOptions
    body: Body
    labels: tuple[str, ...]
    mirror_labels: np.ndarray
    """(labels,): the label that a mirror image shows; -1 if that is a side which is not taught."""
    clips: list[Recording]
    """The trimmed takes, and the spans cut from streams."""
    targets: np.ndarray
    """(clips,) label indices."""
    folds: np.ndarray
    """(clips,) inner folds from 0 up. Subjects stay whole where there are enough of them."""
    takes: int
    """How many of the first clips came as trimmed takes."""
    streams: list[Recording]
    """Labelled streams, and takes of `none` as streams without spans."""
    stream_folds: np.ndarray
    given: dict[str, Any]
    """How many `examples` of each label, `takes` and `streams` were given, before any was copied or cut."""

    @property
    def subjects(self) -> int:
        return len({clip.subject for clip in self.clips} - {None})

    def progress(self, start: float, end: float) -> Progress:
        """For the work between these shares."""
        return between(self.run.progress, start, end)

    def with_progress(self, start: float, end: float) -> "Task":
        """The same task, for a function that does the work between these shares."""
        return replace(self, run=replace(self.run, progress=self.progress(start, end)))


@dataclass(frozen=True, eq=False)
class ClipFit:
    readout: ClipReadout
    mirror: bool
    """Whether the stream read-out should learn from mirror images too."""
    held_out: np.ndarray | None = None
    """(clips,): the label given to each clip by a read-out that did not see its fold; -1 if there is none."""


@dataclass(frozen=True, eq=False)
class StreamFit:
    readout: StreamReadout
    phases: int
    """Of each label. The read-out's classes are those of `Episode.classes`."""
    scores: Mapping[int, Callable[[], np.ndarray]]
    """For some of the episodes that have spans, by index: what gives (steps, classes) probabilities.

    They come from a read-out that was taught without the episode's fold.
    """
    is_linear: bool
    """A linear read-out is less sure of itself than the network that the settings for takes were made for."""
