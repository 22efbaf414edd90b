"""What a method is given to learn from, and what it gives back.

The `fit` module of each method's package has two functions:

    def fit_clips(task: Task) -> ClipFit
    def fit_stream(task: Task, episodes: Sequence[Episode]) -> StreamFit
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording, Span
from streamsig.recognition.readout import ClipReadout, StreamReadout
from streamsig.training.config import Config

UNSURE = -1
"""The target of a step that teaches nothing."""
FEW_TAKES = 15
INSTANT_SECONDS = 0.45
"""A briefer span of a recorded stream marks an instant, at its middle."""


@dataclass(frozen=True)
class RunOptions:
    """How to train, as opposed to what."""

    seed: int = 0
    device: str = "cpu"
    backend: Literal["streamsig", "iisignature"] = "streamsig"


@dataclass(frozen=True, eq=False)
class Task:
    """Every recording here is already on the body's joints, axes and number of people."""

    config: Config
    run: RunOptions
    body: Body
    labels: tuple[str, ...]
    twins: np.ndarray
    """(labels,): the label that a mirror image shows; -1 if that is a side which is not taught."""
    clips: list[Recording]
    """The trimmed takes, and the spans cut from streams."""
    targets: np.ndarray
    """(clips,) label indices."""
    folds: np.ndarray
    """(clips,) inner folds from 0 up. Subjects stay whole where there are enough of them."""
    takes: np.ndarray
    """Which clips came as trimmed takes."""
    streams: list[Recording]
    """Labelled streams, and takes of `none` as streams without spans."""
    stream_folds: np.ndarray

    @property
    def has_recorded_actions(self) -> bool:
        """Whether some actions come with what really went before and after them."""
        return any(stream.spans for stream in self.streams)

    @property
    def spare_takes(self) -> int:
        """Those beyond `FEW_TAKES` a label. They bring the variety that training must otherwise make up."""
        return max(len(self.takes) - FEW_TAKES * len(self.labels), 0)

    @property
    def subjects(self) -> int:
        return len({clip.subject for clip in self.clips} - {None})

    @property
    def is_lesson(self) -> bool:
        """A few takes by one or two people. Those are far more alike than the performances of many."""
        return self.subjects < 3 and not self.spare_takes and not self.has_recorded_actions

    def with_mirror_images(self) -> tuple[list[Recording], np.ndarray, np.ndarray]:
        """The clips and then their mirror images, with targets and each one's index in `clips`."""
        sources = np.flatnonzero(self.twins[self.targets] >= 0)
        clips = self.clips + [self.clips[index].mirrored() for index in sources]
        targets = np.concatenate([self.targets, self.twins[self.targets[sources]]])
        return clips, targets, np.concatenate([np.arange(len(self.clips)), sources])


@dataclass(frozen=True, eq=False)
class Episode:
    """One unbroken stream of conditioned poses, recorded or spliced from takes."""

    times: np.ndarray
    poses: np.ndarray
    """(steps, points + 1, dims), as `Scorer.step` takes them."""
    targets: np.ndarray
    """(steps,): a label index, `len(labels)` for `none`, or `UNSURE`."""
    spans: tuple[Span, ...]
    fold: int
    judged: bool
    """Whether the decoder is calibrated on it. Altered copies of a recorded stream only teach."""
    progress: np.ndarray | None = None
    """(steps,) of a spliced episode: how far a take that moves has come. It counts from 1; 0 is no take."""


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
    scores: dict[int, np.ndarray]
    """For some of the judged episodes, by index: (steps, labels + 1) probabilities to calibrate on.

    They should come from a read-out that did not see the episode's fold.
    """
    timed: tuple[int, ...] = ()
    """The labels whose scores rise only once the action is sure and due; the decoder need not wait."""
