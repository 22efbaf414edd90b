"""Episodes spliced from takes, pauses and synthetic negatives. This is where `none` comes from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from streamsig.training.rehearsal.everyday import everyday_motion, is_human
from streamsig.training.rehearsal.fidgeting import fidgeting, relaxed
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import Movement, standing
from streamsig.training.rehearsal.negatives import hard_negative, limb_motion
from streamsig.training.rehearsal.performance import draw_tempo, in_another_style, performed
from streamsig.training.rehearsal.prefixes import Prefixes
from streamsig.training.rehearsal.script import Script
from streamsig.training.rehearsal.similarity import Similarity
from streamsig.training.rehearsal.variation import (
    leg_joints,
    mirrored,
    played,
    retimed,
    retraced,
    wandering_pace,
)
from streamsig.training.targets import FOLDS, Episode
from streamsig.training.task import Task
from streamsig.training.workers import chunked

PERFORMANCES_PER_LABEL, PERFORMANCES_RANGE, PERFORMANCES_PER_SCENE = 40, (200, 480), 6
TOTAL_SECONDS, LEAST_IDLE_SECONDS = 6400, 2600
"""Idle scenes, which have no action, fill the rehearsal up to `TOTAL_SECONDS`."""
EVERYDAY_MOTIONS, LIMB_MOTIONS = 8, 2
"""The synthetic negatives in an idle scene."""
MOST_COMPARED = 120
SEATED_SHARE, REPEATED_SHARE = 0.25, 0.4
UNBROKEN_SHARE = 0.6
"""The share of repetitions that follow without a pause."""


def spliced_episodes(
    task: Task,
    movements: list[Movement],
    resting: np.ndarray,
    prefixes: Prefixes,
    recorded_steps: int,
    mirror: bool,
    rng: np.random.Generator,
) -> list[Episode]:
    body, legs = task.body, leg_joints(task.body)
    movements = [image for movement in movements for image in _with_mirror_image(task, movement, mirror)]
    takes = [movement for movement in movements if movement.annotation == "take"]
    similarity = Similarity(body, movements[: max(MOST_COMPARED, 2 * len(task.labels))], standing(body))
    director = _Director(task, Limbs(body), takes, resting, prefixes, similarity, rng)
    groups: dict[tuple[int, bool], list[Movement]] = defaultdict(list)
    for take in _balanced(task, takes, rng):
        seated = rng.random() < SEATED_SHARE and bool(legs.any()) and not _needs(take, legs, body.rest)
        groups[take.fold, seated].append(take)
    episodes = [
        director.scene(few).episode(similarity, fold, legs if seated else None)
        for (fold, seated), group in groups.items()
        for few in chunked(group, PERFORMANCES_PER_SCENE)
    ]
    effort = task.config.rehearsal.effort
    steps = sum(len(episode.poses) for episode in episodes) + recorded_steps
    idle_steps = max(TOTAL_SECONDS * effort * body.rate - steps, LEAST_IDLE_SECONDS * effort * body.rate)
    while idle_steps > 0:
        script = director.idle_scene(movements)
        idle_steps -= script.steps
        episodes.append(
            script.episode(similarity, len(episodes) % FOLDS, legs if rng.random() < SEATED_SHARE else None)
        )
    return episodes


def resting_poses(
    task: Task, movements: list[Movement], recorded: list[Episode], rng: np.random.Generator
) -> np.ndarray:
    """Poses in which nothing is going on: where takes begin and end, and what streams call `none`."""
    upright = standing(task.body)
    ends = [m.poses[end] for m in movements if m.annotation == "take" and not m.held for end in (0, -1)]
    ends.sort(key=lambda pose: np.linalg.norm((pose - upright)[:-1]))
    poses = [upright, *ends[: len(ends) // 3 + 1]]  # the others may be cut in mid-motion
    if task.body.is_hands:
        poses = [*poses[1:], *(relaxed(task.body, m.poses[0], rng) for m in movements[:MOST_COMPARED])]
    for episode in recorded[:MOST_COMPARED]:
        if len(idle := np.flatnonzero(episode.targets == len(task.labels))):
            poses += list(episode.poses[rng.choice(idle, 3)])
    return np.array(poses)


@dataclass(frozen=True, eq=False)
class _Director:
    """Writes the scripts of one task."""

    task: Task
    limbs: Limbs
    takes: list[Movement]
    resting: np.ndarray
    prefixes: Prefixes
    similarity: Similarity
    rng: np.random.Generator

    def scene(self, takes: list[Movement]) -> Script:
        """Each take, often followed by a hard negative."""
        rng, script = self.rng, Script(self.task.labels, self.limbs, self.rng)
        for take in takes:
            self._act(script, take)
            if rng.random() < self.task.config.rehearsal.near_misses and not take.held:
                miss = hard_negative(self.limbs, take, self.takes[rng.integers(len(self.takes))], rng)
                if not self.similarity.is_any(miss):
                    miss = retimed(miss, rng, 0.2, self.task.body.rate)
                    script.negative(in_another_style(miss, self.limbs, rng))
                    script.pause(rng.uniform(0.1, 0.6), self._rest())
        return script

    def idle_scene(self, movements: list[Movement]) -> Script:
        """Everyday motion, and then random limb motion from rest or from where an action begins or ends."""
        rng, body, pose = self.rng, self.task.body, self._rest()
        script = Script(self.task.labels, self.limbs, rng)
        script.pause(rng.uniform(0.5, 2), pose)
        everyday = self._everyday(pose, movements)
        for motion in everyday:
            script.negative(retimed(motion, rng, 0.3, body.rate))
            if rng.random() < 0.5:
                script.pause(rng.uniform(0, 1), pose if rng.random() < 0.7 else None)
        if rng.random() < 0.5:
            pose = movements[rng.integers(len(movements))].poses[rng.integers(-1, 1)]
        pose = self.limbs.restyled(pose[None], rng, 0.3 * rng.random())[0]
        script.pause(rng.uniform(1, 3), pose)
        for _ in range(LIMB_MOTIONS + EVERYDAY_MOTIONS - len(everyday)):
            script.negative(limb_motion(self.limbs, pose, rng))
            script.pause(rng.uniform(0, 1))
        return script

    def _everyday(self, rest: np.ndarray, movements: list[Movement]) -> Sequence[np.ndarray]:
        rng, body = self.rng, self.task.body
        if not body.is_hands:
            return [*everyday_motion(self.limbs, rest, EVERYDAY_MOTIONS, rng)] if is_human(body) else []
        poses = rest, rng.choice(movements[rng.integers(len(movements))].poses)
        return [
            fidgeting(body, poses[2 * index // EVERYDAY_MOTIONS], rng) for index in range(EVERYDAY_MOTIONS)
        ]

    def _return(self, script: Script, performance: Movement) -> None:
        """A hand comes back from a stroke, soon and seldom faster."""
        rng, steps = self.rng, len(performance.poses)
        places = wandering_pace(steps, rng, 0.2, self.task.body.rate, rng.uniform(0.4, 1.2))
        back = played(retraced(performance.poses), places)
        script.negative(back[rng.integers(len(back) // 3 + 1) :])

    def _rest(self) -> np.ndarray:
        return self.resting[self.rng.integers(len(self.resting))]

    def _act(self, script: Script, take: Movement) -> None:
        """From rest to a take, once or several times, and back. A quick tempo comes in a run."""
        rng, rest, tempo = self.rng, self._rest(), draw_tempo(self.rng)
        performance = performed(take, tempo, self.limbs, rng)
        start = rest if take.held or rng.random() < 0.5 else performance.poses[0]
        script.pause(rng.uniform(0.1, 0.6) if rng.random() < 0.5 else rng.uniform(0.6, 2), start)
        script.perform(performance)
        returns = take.arrives and self.task.body.is_hands
        repetitions = round(1.3 * tempo) if tempo > 1.5 else int(rng.random() < REPEATED_SHARE)
        if self.prefixes.continued[take.label]:  # twice may be that other label
            repetitions = 0
        for _ in range(repetitions):
            if returns:
                self._return(script, performance)
            performance = performed(take, tempo, self.limbs, rng)
            if take.held or rng.random() > UNBROKEN_SHARE:
                script.pause(rng.uniform(0.15, 0.5) / tempo, start)
            script.perform(performance, tempo)
        if not take.held and rng.random() < 0.5:
            script.pause(rng.uniform(0.1, 0.5 if returns else 2))
        if returns:
            self._return(script, performance)
        elif take.arrives and rng.random() < 0.5:
            script.negative(retraced(performance.poses))
        script.pause(rng.uniform(0.1, 0.6), rest)


def _with_mirror_image(task: Task, movement: Movement, mirror: bool) -> Iterator[Movement]:
    yield movement
    if mirror and (image := int(task.mirror_labels[movement.label])) >= 0:
        yield replace(movement, poses=mirrored(task.body, movement.poses), label=image)


def _balanced(task: Task, takes: list[Movement], rng: np.random.Generator) -> list[Movement]:
    """The takes in random order, repeated so that every label is performed equally often."""
    labels = sorted({take.label for take in takes})
    wanted = np.clip(PERFORMANCES_PER_LABEL * len(labels), *PERFORMANCES_RANGE) * task.config.rehearsal.effort
    chosen = []
    for label in labels:
        mine = [take for take in takes if take.label == label]
        chosen += [mine[index % len(mine)] for index in range(max(round(wanted / len(labels)), 4))]
    return [chosen[index] for index in rng.permutation(len(chosen))]


def _needs(take: Movement, joints: np.ndarray, rest: np.ndarray) -> bool:
    poses = take.poses[:, :-1]
    motion = ((poses - (rest if take.held else poses.mean(axis=0))) ** 2).sum(axis=(0, 2))
    return bool(motion[joints].sum() > 0.25 * motion.sum())
