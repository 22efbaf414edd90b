"""An episode being written, piece by piece, with a target for every step."""

import numpy as np

from streamsig.pose.recording import Span
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import Movement
from streamsig.training.rehearsal.similarity import Similarity
from streamsig.training.rehearsal.variation import observed
from streamsig.training.targets import UNSURE, Episode, with_aftermath


class Script:
    def __init__(self, labels: tuple[str, ...], limbs: Limbs, rng: np.random.Generator) -> None:
        self._labels, self._limbs, self._rng, self._rate = labels, limbs, rng, limbs.body.rate
        self._poses: list[np.ndarray] = []
        self._performances: list[tuple[slice, Movement]] = []
        self._negatives: list[slice] = []
        self._pauses: list[slice] = []
        self.steps = 0

    def pause(self, seconds: float, pose: np.ndarray | None = None) -> None:
        """Go to a pose, or stay in the last one, and keep still."""
        pose = self._poses[-1][-1] if pose is None else pose
        poses = np.repeat(pose[None], round(seconds * self._rate) + 1, axis=0)
        poses[:, -1] = 0
        self._pauses.append(self._add(poses))

    def perform(self, performance: Movement, tempo: float = 1) -> None:
        self._performances.append((self._add(performance.poses, tempo), performance))

    def negative(self, poses: np.ndarray) -> None:
        """Add motion that is no action, unless it happens to be similar to one."""
        self._negatives.append(self._add(poses))

    def episode(self, similarity: Similarity, fold: int, hidden: np.ndarray | None) -> Episode:
        """As a sensor would see it, without the `hidden` joints."""
        body, poses, none = self._limbs.body, np.concatenate(self._poses), len(self._labels)
        targets, phases, spans = np.full(self.steps, none), np.zeros(self.steps), []
        for steps, performance in self._performances:
            targets[steps], phases[steps] = performance.label, performance.phases
            label = self._labels[performance.label]
            spans.append(Span(steps.start / self._rate, (steps.stop - 1) / self._rate, label))
        if hidden is not None:
            poses[:, :-1][:, hidden] = body.rest[hidden]
        like_a_motion, like_a_pose = similarity.steps_like(poses, targets == none)
        for steps in self._pauses:  # however small a motion is, stillness is not it
            like_a_motion[steps] = False
        targets, phases = with_aftermath(targets, phases, none, self._rate)
        for steps in self._negatives:
            targets[steps], phases[steps] = none, 0
        targets[(like_a_motion | like_a_pose) & (targets == none)] = UNSURE
        return Episode(observed(body, poses, self._rng, hidden), targets, phases, tuple(spans), fold)

    def _add(self, poses: np.ndarray, tempo: float = 1) -> slice:
        """Add motion, after a transition if it begins elsewhere, and give its steps."""
        last = self._poses[-1][-1] if self._poses else poses[0]
        distance = ((poses[0] - last)[:-1] ** 2).sum(axis=1).max() ** 0.5
        steps = round(distance**0.5 * self._rng.uniform(0.4, 1.2) * self._rate / tempo)
        if distance > 0.05 and steps:
            self._poses.append(self._limbs.between(last, poses[0], steps, self._rng))
            self.steps += steps
        self._poses.append(poses)
        self.steps += len(poses)
        return slice(self.steps - len(poses), self.steps)
