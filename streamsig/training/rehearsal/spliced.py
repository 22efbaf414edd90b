"""Episodes spliced from takes, pauses and made-up motion. This is where `none` comes from."""

from dataclasses import replace

import numpy as np

from streamsig.pose.recording import Span
from streamsig.training.rehearsal.everyday import Lookalikes, gesticulate, spoil
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.takes import Take, native_poses, prepare_take
from streamsig.training.rehearsal.variation import leg_joints, mirrored, observed, retimed
from streamsig.training.task import UNSURE, Episode, Task
from streamsig.training.tuning import P

MAX_PERFORMANCES = 900
PER_EPISODE = 4
MAX_EXAMPLES = 300


class _Script:
    """An episode being written, piece by piece."""

    def __init__(self, task: Task, limbs: Limbs, lookalikes: Lookalikes, rng: np.random.Generator) -> None:
        self._limbs = limbs
        self._task, self._lookalikes, self._rng = task, lookalikes, rng
        self._none, self._rate = len(task.labels), task.body.rate
        self._poses: list[np.ndarray] = []
        self._targets: list[int] = []
        self._spans: list[Span] = []

    def pause(self, seconds: float, pose: np.ndarray | None = None) -> None:
        poses = np.repeat(
            (self._poses[-1][-1] if pose is None else pose)[None], round(seconds * self._rate) + 1, 0
        )
        poses[:, -1] = 0
        self._move_to(poses[0])
        self._append(poses, self._none)

    def idle(self, poses: np.ndarray) -> None:
        """Add motion that is no action, unless it happens to be one."""
        if poses not in self._lookalikes:
            self._move_to(poses[0])
            self._append(poses, self._none)

    def perform(self, take: Take, poses: np.ndarray, natural_steps: int) -> None:
        """Add an action. It counts once enough of it has been seen; its edges teach nothing."""
        self._move_to(poses[0], arriving=take.held)
        first = len(self._targets)
        self._spans.append(
            Span(first / self._rate, (first + len(poses) - 1) / self._rate, self._task.labels[take.label])
        )
        targets = np.full(len(poses), take.label)
        sure = (
            0.2 * self._rate
            if take.held
            else min(P("sure", 0.65) * natural_steps, P("latest", 1.3) * self._rate)
        )
        targets[: round(sure)] = UNSURE
        if not take.held:
            targets[: round(P("edge", 0.7) * sure)] = self._none
            targets[len(poses) - round(min(P("tail", 0.1) * natural_steps, 0.2 * self._rate)) :] = UNSURE
        self._append(poses, targets)

    def episode(self, fold: int, hide: np.ndarray | None) -> Episode:
        poses = observed(self._task.body, np.concatenate(self._poses), self._rng, hide)
        times = np.arange(len(poses)) / self._rate
        return Episode(times, poses, np.array(self._targets), tuple(self._spans), fold, judged=True)

    def _move_to(self, pose: np.ndarray, arriving: bool = False) -> None:
        if not self._poses:
            return
        last = self._poses[-1][-1]
        distance = np.linalg.norm(pose[:-1] - last[:-1], axis=1).max()
        steps = (
            round(np.sqrt(distance) * self._rng.uniform(0.4, P("slow", 1.2)) * self._rate)
            if distance > 0.05
            else 0
        )
        blend = self._limbs.between(last, pose, steps, self._rng)
        unsure = arriving or (distance > 0.3 and P("blendlook", 1) and blend in self._lookalikes)
        self._append(blend, UNSURE if unsure else self._none) if steps else None

    def _append(self, poses: np.ndarray, targets: int | np.ndarray) -> None:
        self._poses.append(poses)
        self._targets += np.broadcast_to(targets, len(poses)).tolist()


def spliced_episodes(
    task: Task, mirror: bool, recorded: list[Episode], rng: np.random.Generator
) -> list[Episode]:
    body = task.body
    takes = _takes(task, rng)
    others = np.setdiff1d(np.arange(len(task.clips)), task.takes)
    examples = [take.poses for take in takes] + [
        native_poses(body, task.clips[index]) for index in rng.permutation(others)[:MAX_EXAMPLES]
    ]
    examples = [examples[index] for index in rng.permutation(len(examples))[:MAX_EXAMPLES]]
    lookalikes = Lookalikes(body, examples + [mirrored(body, poses) for poses in examples if mirror])
    limbs, legs = Limbs(body), leg_joints(body)
    resting = _resting_poses(task, takes, recorded, lookalikes, rng)

    episodes = []
    performances = _performances(task, takes, rng)
    for fold in sorted({take.fold for take in performances}):
        mine = [take for take in performances if take.fold == fold]
        for first in range(0, len(mine), PER_EPISODE):
            script, cast = _Script(task, limbs, lookalikes, rng), mine[first : first + PER_EPISODE]
            for take in cast:
                if mirror and task.twins[take.label] >= 0 and rng.random() < 0.5:
                    take = replace(take, poses=mirrored(body, take.poses), label=task.twins[take.label])
                _act(script, take, limbs, resting[rng.integers(len(resting))], rng)
                if rng.random() < P("spoil", 0.7) and not take.held:
                    other = takes[rng.integers(len(takes))].poses
                    script.idle(retimed(spoil(limbs, take.poses, other, rng), rng, 0.2, 2 * body.rate)[0])
                if rng.random() < P("gest", 0.5):
                    script.idle(gesticulate(limbs, resting[rng.integers(len(resting))], rng))
            script.pause(0.5, resting[rng.integers(len(resting))] if cast[-1].held else None)
            seated = (
                legs.any() and rng.random() < P("seated", 0.2) and not any(_uses(t.poses, legs) for t in cast)
            )
            episodes.append(script.episode(fold, legs if seated else None))

    for index in range(P("idle", 24)):
        script = _Script(task, limbs, lookalikes, rng)
        pose = resting[rng.integers(len(resting))]
        script.pause(rng.uniform(1, 3), pose)
        for _ in range(3):
            script.idle(motion := gesticulate(limbs, pose, rng))
            script.pause(rng.uniform(0, 1))
        example = examples[rng.integers(len(examples))]
        frozen = (example if index % 2 else motion)[rng.integers(min(len(example), len(motion)))]
        episode = script.episode(index % 4, legs if legs.any() and index % 5 == 0 else None)
        episodes.append(replace(episode, judged=False))
        if frozen[None] not in lookalikes or not any(take.held for take in takes):
            script = _Script(task, limbs, lookalikes, rng)
            script.pause(1.5, frozen)
            episodes.append(replace(script.episode(index % 4, None), judged=False))
    return episodes


def _act(script: _Script, take: Take, limbs: Limbs, rest: np.ndarray, rng: np.random.Generator) -> None:
    """One take, now and then sustained or repeated after a short pause."""
    rate = limbs.body.rate
    pause = rng.uniform(0.1, 0.6) if rng.random() < 0.5 else rng.uniform(0.6, 2)
    for _ in range(1 + (rng.random() < P("repeat", 0.2))):
        poses = take.poses
        if take.loop and (take.held or rng.random() < P("loop", 0.25)):
            a, b = take.loop
            cycles = max(1, round(rng.uniform(1, 3) * rate / (b - a)))
            poses = np.concatenate([poses[:a], *[poses[a:b]] * (cycles + 1), poses[b:]])
        share = len(take.poses) / len(poses)
        poses = retimed(poses, rng, P("speed", 0.22), 2 * rate)[0]
        anchor = poses[:1] if rng.random() < 0.5 else poses.mean(axis=0)
        poses = anchor + np.exp(P("amp", 0.13) * rng.normal()) * (poses - anchor)
        poses = limbs.restyled(poses, rng, P("style", 0.15))
        script.pause(pause, rest if take.held or rng.random() < P("approach", 0.5) else poses[0])
        script.perform(take, poses, round(share * len(poses)))
        pause = rng.uniform(0.15, 0.5)
    if not take.held and rng.random() < P("stay", 0.5):
        script.pause(rng.uniform(0.1, P("staylong", 2.0)))
    script.pause(rng.uniform(0.1, 0.6), rest)


def _takes(task: Task, rng: np.random.Generator) -> list[Take]:
    """At most `MAX_PERFORMANCES` takes, evenly from each label."""
    shuffled = rng.permutation(task.takes)
    ranks = np.zeros(len(shuffled), int)
    for label in range(len(task.labels)):
        mine = task.targets[shuffled] == label
        ranks[mine] = np.arange(mine.sum())
    chosen = shuffled[
        np.argsort(ranks, kind="stable")[
            : max(round(MAX_PERFORMANCES * task.config.rehearsal.effort), 4 * len(task.labels))
        ]
    ]
    return [prepare_take(task.body, task.clips[i], int(task.targets[i]), int(task.folds[i])) for i in chosen]


def _performances(task: Task, takes: list[Take], rng: np.random.Generator) -> list[Take]:
    """The takes in random order, repeated so that every label is performed about equally often."""
    labels = sorted({take.label for take in takes})
    wanted = round(
        task.config.rehearsal.effort
        * np.clip(max(len(takes), P("perlabel", 36) * len(labels)), P("fewest", 200), MAX_PERFORMANCES)
    )
    chosen = []
    for label in labels:
        mine = [take for take in takes if take.label == label]
        chosen += [mine[index % len(mine)] for index in range(max(wanted // len(labels), 4))]
    return [chosen[index] for index in rng.permutation(len(chosen))]


def _resting_poses(
    task: Task, takes: list[Take], recorded: list[Episode], lookalikes: Lookalikes, rng: np.random.Generator
) -> list[np.ndarray]:
    """Poses in which nothing is going on: where motions begin, and what streams call `none`."""
    poses = [take.poses[end] for take in takes if not take.held for end in (0, -1)]
    if poses:  # the half nearest to the middle one, since takes may be cut in mid-motion
        distances = np.linalg.norm(np.array(poses)[:, :-1] - np.median(poses[::2], axis=0)[:-1], axis=(1, 2))
        poses = [poses[index] for index in np.argsort(distances)[: len(poses) // 3 + 1]]
    for episode in recorded[:MAX_EXAMPLES]:
        if len(idle := np.flatnonzero(episode.targets == len(task.labels))):
            poses += list(episode.poses[rng.choice(idle, 3)])
    return poses or [_hanging(task)]


def _hanging(task: Task) -> np.ndarray:
    """The rest pose with every limb hanging down, for data that holds nothing but poses."""
    limbs, pose = Limbs(task.body), np.vstack([task.body.rest, np.zeros(task.body.dims)])
    for chain in limbs.chains:
        for joint in chain if len(chain) > 1 else ():
            parent = limbs.parents[joint]
            pose[joint] = pose[parent]
            pose[joint, 1] -= np.linalg.norm(task.body.rest[joint] - task.body.rest[parent])
    return pose


def _uses(poses: np.ndarray, joints: np.ndarray) -> bool:
    motion = poses[:, :-1].var(axis=0).sum(axis=1)
    return bool(motion[joints].sum() > 0.25 * motion.sum())
