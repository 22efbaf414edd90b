"""Episodes spliced from takes, pauses and made-up motion. This is where `none` comes from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from streamsig.training.anatomy import with_arms_down
from streamsig.training.rehearsal.everyday import Lookalikes, gesticulate, retraced, spoil
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.performance import performed
from streamsig.training.rehearsal.script import Script, Stage
from streamsig.training.rehearsal.takes import Take, cut, native_poses
from streamsig.training.rehearsal.variation import leg_joints, mirrored, retimed
from streamsig.training.rehearsal.ways import way_in, way_out, with_openers_marked
from streamsig.training.task import Episode, Task
from streamsig.training.workers import chunked

PERFORMANCES_PER_LABEL, PERFORMANCES = 72, (200, 720)
"""How often takes are performed, and the range of the total,"""
MOST_PERFORMANCES = 900
"""or up to this many if there are as many takes."""
PER_EPISODE = 4
MAX_EXAMPLES = 300
SEATED_SHARE = 0.25
REPEATED_SHARE, UNBROKEN_SHARE = 0.4, 0.6
"""The takes that are performed twice, and of those the ones with no pause in between."""
BORROWED_SHARE, LENDERS = 0.6, 24
"""How often a way into or out of a take is looked for, and in how many takes."""


def spliced_episodes(
    task: Task, mirror: bool, recorded: list[Episode], rng: np.random.Generator
) -> list[Episode]:
    body = task.body
    takes = _takes(task, rng)
    spans = rng.permutation(np.setdiff1d(np.arange(len(task.clips)), task.takes))[:MAX_EXAMPLES]
    examples = [take.poses for take in takes] + [native_poses(body, task.clips[index]) for index in spans]
    examples = [examples[index] for index in rng.permutation(len(examples))[:MAX_EXAMPLES]]
    held = [take.poses for take in takes if take.held][:MAX_EXAMPLES]
    actions, held_poses = (
        Lookalikes(body, group + [mirrored(body, poses) for poses in group if mirror])
        for group in (examples, held)
    )
    resting = _resting_poses(task, takes, recorded, rng)
    stage = Stage(task.labels, Limbs(body), actions, held_poses, resting, rng)
    if task.is_lesson:
        takes = with_openers_marked(takes, np.mean(resting, axis=0), body.rate)

    legs = leg_joints(body)
    groups: dict[tuple[int, bool], list[Take]] = defaultdict(list)
    for take in _performances(task, takes, rng):
        if mirror and task.twins[take.label] >= 0 and rng.random() < 0.5:
            take = replace(take, poses=mirrored(body, take.poses), label=task.twins[take.label])
        seated = rng.random() < SEATED_SHARE and bool(legs.any()) and not _needs(take, legs, body.rest)
        groups[take.fold, seated].append(take)
    episodes = [
        _scene(stage, cast, takes, task.config.rehearsal.near_misses).episode(fold, legs if seated else None)
        for (fold, seated), group in groups.items()
        for cast in chunked(group, PER_EPISODE)
    ]
    for index, script in enumerate(_idle_scenes(stage, examples, max(24, len(episodes) // 3))):
        episodes.append(script.episode(index // 2 % 4, legs if rng.random() < SEATED_SHARE else None))
    return episodes


def _scene(stage: Stage, cast: list[Take], takes: list[Take], near_misses: float) -> Script:
    """Each take of the cast, often followed by a near miss or by some other movement."""
    script, rng = Script(stage), stage.rng
    for take in cast:
        drawn = (takes[index] for index in rng.integers(len(takes), size=LENDERS))
        _act(script, take, [other for other in drawn if other.label != take.label and not other.held])
        if rng.random() < near_misses and not take.held:
            miss = spoil(stage.limbs, take.poses, takes[rng.integers(len(takes))].poses, rng)
            if miss not in Lookalikes(stage.limbs.body, [take.poses]):
                script.idle(retimed(miss, rng, 0.2, 2 * stage.limbs.body.rate)[0])
        if rng.random() < 0.5:
            script.idle(gesticulate(stage.limbs, stage.rest(), rng))
    script.pause(0.5)
    return script


def _act(script: Script, take: Take, others: list[Take]) -> None:
    """From rest to a take, once or twice, and back. The ways there and back may come from `others`."""
    limbs, rng, rest = script.stage.limbs, script.stage.rng, script.stage.rest()
    rate, performance = limbs.body.rate, performed(take, limbs, rng)
    pause = rng.uniform(0.1, 0.6) if rng.random() < 0.5 else rng.uniform(0.6, 2)
    start, borrows = performance.poses[0], rng.random(2) < BORROWED_SHARE
    if borrows[0] and not take.held and (way := way_in(start, rest, others, rate, rng)) is not None:
        script.pause(pause, way[0])
        script.pass_through(way)
    else:
        script.pause(pause, rest if take.held or rng.random() < 0.5 else start)
    script.perform(performance)
    if rng.random() < REPEATED_SHARE:
        performance = performed(take, limbs, rng)
        if take.held or rng.random() > UNBROKEN_SHARE:
            script.pause(rng.uniform(0.15, 0.5), rest if take.held or rng.random() < 0.5 else start)
        script.perform(performance)
    if not take.held and rng.random() < 0.5:
        script.pause(rng.uniform(0.1, 2))
    if borrows[1] and (way := way_out(performance.poses[-1], rest, others, rate, rng)) is not None:
        script.pause(rng.uniform(0, 1))
        script.pass_through(way)
    elif take.arrives and rng.random() < 0.5:
        script.idle(retraced(take.poses if performance.sustained else performance.poses))
    script.pause(rng.uniform(0.1, 0.6), rest)


def _idle_scenes(stage: Stage, examples: list[np.ndarray], count: int) -> Iterator[Script]:
    """In turn: someone moves about where actions begin or end; someone keeps still in some odd pose."""
    rng = stage.rng
    for _ in range(count):
        example = examples[rng.integers(len(examples))]
        pose = stage.rest() if rng.random() < 0.5 else example[rng.integers(-1, 1)]
        pose = stage.limbs.restyled(pose[None], rng, 0.3 * rng.random())[0]
        script = Script(stage)
        script.pause(rng.uniform(1, 3), pose)
        for _ in range(3):
            motion = gesticulate(stage.limbs, pose, rng)
            if pose[None] not in stage.held_poses:
                script.idle(motion)
            script.pause(rng.uniform(0, 1))
        yield script
        frozen = example if rng.random() < 0.5 else motion
        script = Script(stage)
        script.pause(1.5, frozen[rng.integers(len(frozen))])
        yield script


def _takes(task: Task, rng: np.random.Generator) -> list[Take]:
    """As many takes as can be performed, evenly from each label."""
    shuffled = rng.permutation(task.takes)
    ranks = np.zeros(len(shuffled), int)
    for label in range(len(task.labels)):
        mine = task.targets[shuffled] == label
        ranks[mine] = np.arange(mine.sum())
    most = max(round(MOST_PERFORMANCES * task.config.rehearsal.effort), 4 * len(task.labels))
    chosen = shuffled[np.argsort(ranks, kind="stable")[:most]]
    motions = [native_poses(task.body, task.clips[index]) for index in chosen]
    idle = (
        np.median([poses[0] for poses in motions], axis=0)
        if motions and len(task.labels) > 2
        else _standing(task)
    )
    return [
        take
        for index, poses in zip(chosen, motions, strict=True)
        for take in cut(poses, idle, task.body.rate, int(task.targets[index]), int(task.folds[index]))
    ]


def _performances(task: Task, takes: list[Take], rng: np.random.Generator) -> list[Take]:
    """The takes in random order, repeated so that every label is performed about equally often."""
    labels = sorted({take.label for take in takes})
    usual = np.clip(PERFORMANCES_PER_LABEL * len(labels), *PERFORMANCES)
    wanted = np.clip(len(takes), max(usual - task.spare_takes, PERFORMANCES[0]), MOST_PERFORMANCES)
    chosen = []
    for label in labels:
        mine = [take for take in takes if take.label == label]
        count = max(round(wanted * task.config.rehearsal.effort / len(labels)), 4)
        chosen += [mine[index % len(mine)] for index in range(count)]
    return [chosen[index] for index in rng.permutation(len(chosen))]


def _resting_poses(
    task: Task, takes: list[Take], recorded: list[Episode], rng: np.random.Generator
) -> list[np.ndarray]:
    """Poses in which nothing is going on: where motions begin and end, and what streams call `none`."""
    poses = [take.poses[end] for take in takes if not take.held for end in (0, -1)]
    if poses:  # only those nearest to the middle one, since takes may be cut in mid-motion
        distances = np.linalg.norm(np.array(poses)[:, :-1] - np.median(poses[::2], axis=0)[:-1], axis=(1, 2))
        poses = [poses[index] for index in np.argsort(distances)[: len(poses) // 3 + 1]]
    for episode in recorded[:MAX_EXAMPLES]:
        if len(idle := np.flatnonzero(episode.targets == len(task.labels))):
            poses += list(episode.poses[rng.choice(idle, 3)])
    return poses or [_standing(task)]


def _standing(task: Task) -> np.ndarray:
    return np.vstack([with_arms_down(task.body.layout, task.body.rest), np.zeros(task.body.dims)])


def _needs(take: Take, joints: np.ndarray, rest: np.ndarray) -> bool:
    poses = take.poses[:, :-1]
    evidence = ((poses - (rest if take.held else poses.mean(axis=0))) ** 2).sum(axis=(0, 2))
    return bool(evidence[joints].sum() > 0.25 * evidence.sum())
