"""An episode being written, piece by piece, with a target for every step."""

from dataclasses import dataclass

import numpy as np

from streamsig.pose.recording import Span
from streamsig.training.rehearsal.everyday import Lookalikes
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.takes import Take
from streamsig.training.rehearsal.variation import observed
from streamsig.training.task import UNSURE, Episode

SURE_SHARE, SURE_SECONDS = 0.58, 1.3
"""An action counts once this much of it has been seen. Its beginning is also the beginning of others."""
NONE_SHARE = 0.78
"""Of that wait, this much is `none` and the rest teaches nothing."""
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
            self._move_to(poses[0])
            self._append(poses, self._none)

    def perform(self, take: Take, poses: np.ndarray, natural_steps: int) -> None:
        """Add a version of a take that would last `natural_steps` if it were not sustained."""
        self._move_to(poses[0], arriving=take.held)
        start = len(self._targets) / self._rate
        self._spans.append(Span(start, start + (len(poses) - 1) / self._rate, self.stage.labels[take.label]))
        targets = np.full(len(poses), take.label)
        if take.held:
            targets[: round(SURE_OF_POSE_SECONDS * self._rate)] = UNSURE
        else:
            sure = min(SURE_SHARE * natural_steps, SURE_SECONDS * self._rate)
            targets[: round(sure)] = UNSURE
            targets[: round(NONE_SHARE * sure)] = self._none
            targets[len(poses) - round(min(0.1 * natural_steps, 0.2 * self._rate)) :] = UNSURE
        self._append(poses, targets)

    def episode(self, fold: int, hide: np.ndarray | None = None) -> Episode:
        poses = observed(self.stage.limbs.body, np.concatenate(self._poses), self.stage.rng, hide)
        times = np.arange(len(poses)) / self._rate
        return Episode(
            times, poses, np.array(self._targets), tuple(self._spans), fold, judged=bool(self._spans)
        )

    def _move_to(self, pose: np.ndarray, arriving: bool = False) -> None:
        last = self._poses[-1][-1] if self._poses else pose
        distance = np.linalg.norm(pose[:-1] - last[:-1], axis=1).max()
        steps = round(np.sqrt(distance) * self.stage.rng.uniform(0.4, 1.2) * self._rate)
        if distance > 0.05 and steps:
            way = self.stage.limbs.between(last, pose, steps, self.stage.rng)
            self._append(
                way, UNSURE if arriving or (distance > 0.3 and way in self.stage.actions) else self._none
            )

    def _append(self, poses: np.ndarray, targets: int | np.ndarray) -> None:
        self._poses.append(poses)
        self._targets += np.broadcast_to(targets, len(poses)).tolist()
