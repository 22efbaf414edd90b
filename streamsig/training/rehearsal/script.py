"""An episode being written, piece by piece, with a target for every step."""

from dataclasses import dataclass

import numpy as np

from streamsig.pose.recording import Span
from streamsig.training.rehearsal.everyday import Lookalikes
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.performance import Performance
from streamsig.training.rehearsal.variation import observed
from streamsig.training.task import UNSURE, Episode

NONE_SHARE = 0.78
"""Of the wait until a take counts, this much is `none` and the rest teaches nothing."""
SURE_OF_POSE_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Stage:
    """What all scripts of a task share."""

    labels: tuple[str, ...]
    limbs: Limbs
    actions: Lookalikes
    held_poses: Lookalikes
    resting: list[np.ndarray]
    rng: np.random.Generator

    def rest(self) -> np.ndarray:
        return self.resting[self.rng.integers(len(self.resting))]


class Script:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._none, self._rate = len(stage.labels), stage.limbs.body.rate
        self._poses: list[np.ndarray] = []
        self._targets: list[int] = []
        self._progress: list[float] = []
        self._spans: list[Span] = []

    def pause(self, seconds: float, pose: np.ndarray | None = None) -> None:
        """Go to a pose, or stay in the last one, and keep still."""
        pose = self._poses[-1][-1] if pose is None else pose
        poses = np.repeat(pose[None], round(seconds * self._rate) + 1, axis=0)
        poses[:, -1] = 0
        self._move_to(poses[0])
        self._append(poses, UNSURE if poses[:1] in self.stage.held_poses else self._none)

    def idle(self, poses: np.ndarray) -> None:
        """Add motion that is no action, unless it happens to be one."""
        if poses not in self.stage.actions:
            self.pass_through(poses)

    def pass_through(self, poses: np.ndarray) -> None:
        """Add motion that is no action, however like one it is."""
        self._move_to(poses[0])
        self._append(poses, self._none)

    def perform(self, performance: Performance) -> None:
        take, poses, natural_steps = performance.take, performance.poses, performance.natural_steps
        self._move_to(poses[0], arriving=take.held)
        start = len(self._targets) / self._rate
        self._spans.append(Span(start, start + (len(poses) - 1) / self._rate, self.stage.labels[take.label]))
        targets = np.full(len(poses), take.label)
        if take.held:
            targets[: round(SURE_OF_POSE_SECONDS * self._rate)] = UNSURE
            self._append(poses, targets)
        else:
            sure = take.wait(self._rate, natural_steps)
            targets[: round(sure)] = UNSURE
            targets[: round(NONE_SHARE * sure)] = self._none
            targets[len(poses) - round(min(0.1 * natural_steps, 0.2 * self._rate)) :] = UNSURE
            self._append(poses, targets, performance.reached / take.wait(self._rate))

    def episode(self, fold: int, hide: np.ndarray | None = None) -> Episode:
        poses = observed(self.stage.limbs.body, np.concatenate(self._poses), self.stage.rng, hide)
        times = np.arange(len(poses)) / self._rate
        targets, progress, spans = np.array(self._targets), np.array(self._progress), tuple(self._spans)
        return Episode(times, poses, targets, spans, fold, judged=bool(spans), progress=progress)

    def _move_to(self, pose: np.ndarray, arriving: bool = False) -> None:
        last = self._poses[-1][-1] if self._poses else pose
        distance = np.linalg.norm(pose[:-1] - last[:-1], axis=1).max()
        steps = round(np.sqrt(distance) * self.stage.rng.uniform(0.4, 1.2) * self._rate)
        if distance > 0.05 and steps:
            way = self.stage.limbs.between(last, pose, steps, self.stage.rng)
            self._append(
                way, UNSURE if arriving or (distance > 0.3 and way in self.stage.actions) else self._none
            )

    def _append(self, poses: np.ndarray, targets: int | np.ndarray, progress: float | np.ndarray = 0) -> None:
        self._poses.append(poses)
        self._targets += np.broadcast_to(targets, len(poses)).tolist()
        self._progress += np.broadcast_to(progress, len(poses)).tolist()
