"""Synthetic motion of the arms, in far more styles than the performer has.

An arm is the directions of its upper arm, forearm and hand, (..., 3, 3), written for the right side: +x is
outwards and -z forwards. Each function gives (frames, 3, 3) for the right arm, and for the left one or None.
"""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from benchmarks.starter_data.motion import FPS, LENGTHS, RIGHT_ARM, SHOULDERS
from streamsig.capture.performer.kinematics import two_bones, unit
from streamsig.training.rehearsal.variation import wander

Arms = tuple[np.ndarray, np.ndarray | None]
MIDDLE = -LENGTHS[SHOULDERS]
"""The x of the body's middle, from the shoulder."""
RESTS = {
    "hanging": ((0.05, -0.49, -0.05), (0.04, 0.01, 0.05)),
    "on the lap or a desk": ((-0.02, -0.3, -0.28), (0.07, 0.06, 0.04)),
    "clasped": ((-0.11, -0.3, -0.2), (0.02, 0.09, 0.03)),
    "crossed": ((-0.25, -0.22, -0.14), (0.03, 0.04, 0.02)),
    "on the hip": ((0.03, -0.37, 0.0), (0.02, 0.03, 0.02)),
    "at the chin": ((-0.12, 0.0, -0.15), (0.03, 0.04, 0.03)),
}
"""The mean and the spread of a resting wrist, from the shoulder."""


def reaching(
    wrists: np.ndarray, rng: Generator, aim: np.ndarray | tuple = (0, 0, 0), lift: float = 0
) -> np.ndarray:
    """The arm that has its wrist at these (frames, 3) places. `aim` bends the hand, and `lift` the elbow."""
    hint = np.array([rng.uniform(0.15, 0.9), lift - 1, 0.3])
    elbows, wrists = two_bones(np.zeros(3), wrists, hint, *LENGTHS[RIGHT_ARM[:2]])
    forearms = unit(wrists - elbows)
    return np.stack([unit(elbows), forearms, unit(forearms + aim)], axis=1)


def squatting(rng: Generator) -> np.ndarray:
    """(2, 3, 3): hanging, ahead, at the chest, or at a bar on the shoulders."""
    wrists = [(0.02, -0.48, -0.08), (-0.02, -0.03, -0.48), (-0.12, -0.08, -0.22), (0.16, 0.03, 0)]
    return reaching(rng.normal(wrists[rng.integers(len(wrists))], 0.04)[None], rng)[[0, 0]]


def resting(rng: Generator, is_seated: bool) -> np.ndarray:
    """(2, 3, 3): the right arm and the left."""
    odds = np.array([2, 6, 2, 1, 0.1, 1] if is_seated else [8, 1, 2, 0.7, 0.7, 0.3])
    kinds = rng.choice(list(RESTS), 2, p=odds / odds.sum())
    kinds = kinds[[0, 0]] if rng.random() < 0.75 and kinds[0] != "at the chin" else kinds
    return np.concatenate([reaching(rng.normal(*RESTS[k])[None], rng, lift=k == "on the hip") for k in kinds])


def _times(seconds: float) -> np.ndarray:
    return np.arange(max(round(seconds * FPS), 2)) / FPS


def _cycles(rng: Generator, hertz: float, count: float) -> np.ndarray:
    """The rising angle of a cycle whose pace wanders."""
    frames = len(_times(count / hertz)) + 1
    angles = np.cumsum(np.exp(0.12 * wander(rng, frames, FPS)))
    return 2 * np.pi * count * (angles - angles[0]) / (angles[-1] - angles[0])


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _count(rng: Generator, hertz: float, least: int) -> int:
    """Cycles for a second or two, and now and then for much longer."""
    return max(round(hertz * (rng.uniform(0.8, 2.2) if rng.random() < 0.8 else rng.uniform(3, 9))), least)


def _in_the_picture_plane(angles: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """Bones at (frames, 3) angles from straight down, outwards first, and tilted forward."""
    return unit(np.stack([np.sin(angles), -np.cos(angles), -forward + 0 * angles], axis=2))


def wave(rng: Generator) -> Arms:
    """From the wrist, from the elbow, or with the whole arm above the head."""
    style = rng.choice(3, p=(0.25, 0.5, 0.25))
    hertz = _between(rng, *[(1.5, 3.2), (1.0, 2.8), (0.7, 1.8)][style])
    angles = _cycles(rng, hertz, _count(rng, hertz, 2) + rng.integers(2) / 2)[:, None] - (0, 0, 0.5)
    swing = (
        np.cos(angles) * rng.choice([-1, 1], p=(0.65, 0.35)) * np.exp(0.15 * wander(rng, len(angles), FPS, 1))
    )
    forearm = rng.uniform(*[(0.1, 0.22), (0.2, 0.75), (0.3, 0.7)][style])
    upper = rng.uniform(*[(0, 0.03), (-0.15, 0.2), (0.1, 0.45)][style])
    raised = rng.uniform(*[(0.2, 1.3), (0.3, 1.7), (1.6, 2.6)][style])
    upright = np.pi + rng.normal(-0.03, 0.2)
    middle = np.array([raised, upright, upright + rng.normal(0, 0.15)])
    swings = np.array([upper, forearm, forearm + rng.uniform(0.3 if style == 0 else 0, 0.6)])
    forward = np.array(
        [_between(rng, 0.2, 1.8 if style < 2 else 0.7), rng.uniform(0, 0.7), rng.uniform(0, 0.4)]
    )
    arm = _in_the_picture_plane(middle + swing * swings, forward)
    return arm, arm if rng.random() < (0.4 if style == 2 else 0.12) else None


def hand_up(rng: Generator) -> Arms:
    """Where a wave would be, but without its swing."""
    arm, frames = wave(rng)[0].mean(axis=0), len(_times(rng.uniform(1.5, 4)))
    right, left = unit(
        arm + rng.uniform(0, 0.15) * wander(rng, frames, FPS * rng.uniform(0.6, 1.5), 2, 3, 3)
    ).swapaxes(0, 1)
    talking = talk(rng)[0]
    return right, [None, None, left, talking[np.arange(frames).clip(max=len(talking) - 1)]][rng.integers(4)]


def wide_wave(rng: Generator) -> Arms:
    """Sweeps from the side to above the head, as if to be seen from afar."""
    low, high = np.radians([rng.uniform(-20, 110), rng.uniform(125, 175)])
    hertz = 1 / max((high - low) * _between(rng, 0.3, 1.4), 0.55)
    up = (1 - np.cos(_cycles(rng, hertz, max(_count(rng, hertz, 2), rng.integers(7)))))[:, None] / 2
    bend = (rng.uniform(0, 0.5) + rng.uniform(0, 1) * up**2) * (0, 1, 1.2)
    arm = _in_the_picture_plane(low + (high - low) * up + bend, rng.uniform(0, 0.5, 3))
    return arm, arm if rng.random() < 0.8 else None


def clap(rng: Generator) -> Arms:
    """From quick and small applause to claps with the arms spread wide."""
    apart = _between(rng, 0.05, 0.28) if rng.random() < 0.7 else rng.uniform(0.3, 0.65)
    hertz = np.clip(0.75 / apart**0.5 * _between(rng, 0.7, 1.4), 0.7, 3.8)
    angles = _cycles(
        rng, hertz, 1 if apart > 0.12 and rng.random() < 0.2 else _count(rng, hertz, 2) - rng.integers(2) / 2
    )
    opened = abs(np.cos(angles / 2))[:, None] ** rng.uniform(1, 2) * np.exp(
        0.15 * wander(rng, len(angles), FPS, 1)
    )
    contact = np.array([MIDDLE + rng.uniform(0.02, 0.075), rng.uniform(-0.29, 0.08), -rng.uniform(0.2, 0.38)])
    contact[2] -= 0.15 * apart
    drift = rng.normal(0, (0.025, 0.015, 0.01)) + 0.01 * wander(rng, len(angles), FPS, 3)
    slant, share = rng.normal(0, 0.25 if apart < 0.25 else 0.05), np.clip(rng.normal(0, 0.25), -0.7, 0.7)
    aim, fall, lift = (
        (rng.uniform(-0.3, 0.4), rng.uniform(0, 1), -0.3),
        rng.normal(-0.15, 0.28),
        rng.uniform(0, 0.9),
    )
    right, left = (
        contact
        + drift * (way, way, 1)
        + apart * (1 + way * share) * opened * np.hstack([1, fall + way * slant, 0])
        + (apart * opened) ** 2 * (0, 0, 0.8)
        for way in (1, -1)
    )
    return reaching(right, rng, aim, lift), reaching(left, rng, aim, lift)


def punch(rng: Generator) -> Arms:
    """One blow from a guard, or a run of them with one arm or both in turn."""
    blows = 1 if rng.random() < 0.5 else rng.integers(2, 12)
    guard = np.array([rng.uniform(-0.1, 0.05), rng.uniform(-0.2, 0.08), -rng.uniform(0.12, 0.26)])
    target = 0.5 * unit(np.array([rng.uniform(-0.35, 0.1), rng.uniform(-0.1, 0.3), -1]))
    target = guard + (target - guard) * (1 if blows == 1 else min(rng.uniform(0.6, 1.3), 1))
    out, hold, back = rng.uniform((0.14, 0.01, 0.18), (0.3, 0.25 if blows == 1 else 0.08, 0.4))
    in_turn = blows > 1 and rng.random() < 0.75
    period = (out + hold + back) * rng.uniform(*((0.5, 1.0) if in_turn else (1.05, 1.4)))
    times, lift = _times(rng.uniform(0, 0.2) + (blows - 1) * period + out + hold + back), rng.uniform(0, 0.8)
    extension = np.zeros((2, len(times)))
    for blow in range(blows):
        keys = times[-1] - blow * period - np.array([out + hold + back, hold + back, back, 0])
        extension[blow % 2 * in_turn] += np.interp(times, keys, [0, 1, 1, 0])
    right, left = (
        reaching(guard + (target - guard) * np.sin(e.clip(0, 1)[:, None] * np.pi / 2), rng, lift=lift)
        for e in extension
    )
    return right, left if in_turn or rng.random() < 0.5 else None


def _through(rng: Generator, keys: np.ndarray, pace: tuple[float, float]) -> np.ndarray:
    """A smooth path through (keys, ...), at seconds apart within `pace`, that stays at some of them."""
    keys = keys.repeat(rng.integers(1, 3, len(keys)), axis=0)
    times = np.cumsum([0, *rng.uniform(*pace, len(keys) - 1)])
    return PchipInterpolator(times, keys)(_times(times[-1]))


def talk(rng: Generator) -> Arms:
    """Hands that open, meet and stay, beat and circle before the body, alike or each on its own."""
    middle, count = rng.normal((0, -0.18, -0.25), (0.05, 0.1, 0.04)), rng.integers(4, 8)
    keys = middle + rng.normal(size=(count, 2, 3)) * (0.11, 0.09, 0.05) * rng.uniform(0.4, 1.3)
    keys[:, 1] += rng.choice([0, 0.8, 1]) * (keys[:, 0] - keys[:, 1])
    paths = _through(rng, keys, (0.3, 0.7))
    angles = _cycles(rng, hertz := rng.uniform(1.2, 3.2), hertz * len(paths) / FPS + 1)[
        : len(paths), None, None
    ]
    beats = np.sin(
        angles + rng.choice([0, np.pi], p=(0.7, 0.3)) * np.arange(2)[:, None] + (0, 0, rng.uniform(0, 2))
    )
    paths += beats * wander(rng, len(paths), FPS, 1, 1).clip(0) * rng.normal(0, (0.008, 0.045, 0.025))
    paths[..., 0] = paths[..., 0].clip(MIDDLE + 0.04)
    right, left = (reaching(paths[:, n], rng, 0.5 * wander(rng, len(paths), FPS / 2, 3)) for n in range(2))
    return right, left if rng.random() < 0.75 else None


def handling(rng: Generator) -> Arms:
    """Hands that come together, mostly from apart, and clasp, rub, or hold something."""
    together = np.array([MIDDLE + rng.uniform(0.02, 0.1), rng.uniform(-0.36, 0.02), -rng.uniform(0.15, 0.32)])
    times = _times(rng.uniform(0.9, 3))
    closing = (1 - times / rng.uniform(0.25, 0.6)).clip(0)[:, None] * rng.uniform(
        (0, -0.08, 0), (0.25, 0.08, 0)
    )
    rubbing = np.sin(2 * np.pi * rng.uniform(1, 3) * times)[:, None] * rng.normal(0, (0.004, 0.015, 0.02))
    right, left = (
        together + closing + way * rubbing + 0.008 * wander(rng, len(times), 6, 3) for way in (1, -1)
    )
    return reaching(right, rng), reaching(left, rng)


def touching_the_head(rng: Generator) -> Arms:
    """Drinking, phoning, scratching, or setting glasses or hair right."""
    places = [
        (-0.12, 0.02, -0.17),
        (-0.04, 0.08, -0.07),
        (-0.1, 0.14, -0.14),
        (-0.05, 0.27, -0.03),
        (-0.07, 0.14, 0.07),
        (0.02, 0.2, -0.15),
    ]
    place, times = rng.normal(places[rng.integers(len(places))], 0.025), _times(rng.uniform(0.3, 2.5))
    path = place + rng.uniform(0, 0.025) * wander(rng, len(times), rng.uniform(2, 10), 3)
    arm = reaching(path, rng, (-0.5, 0.3, 0.2), lift=rng.uniform(0, 1) + 2 * max(place[1], 0))
    return arm, arm if rng.random() < 0.2 else None


def holding_out(rng: Generator) -> Arms:
    """Pointing, reaching, stretching, or a raised hand that stays still."""
    way = unit(rng.normal((0.35, 0.2, -0.5), (0.5, 0.7, 0.4)))
    times = _times(rng.uniform(0.6, 2.5))
    path = way * rng.uniform(0.28, 0.52) + 0.012 * wander(rng, len(times), FPS, 3)
    arm = reaching(path, rng, (0, rng.uniform(0, 1.5), 0))
    return arm, arm if rng.random() < (0.7 if way[1] > 0.3 else 0.2) else None


def drawing(rng: Generator) -> Arms:
    """One swipe or circle before the body."""
    middle, share = (
        rng.normal((0.02, 0, -0.32), (0.08, 0.1, 0.04)),
        np.linspace(0, 1, len(_times(rng.uniform(0.5, 1.5)))),
    )
    if rng.random() < 0.5:
        angles = rng.uniform(0, 7) + rng.choice([-7, 7]) * share
        path = rng.uniform(0.1, 0.3) * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    else:
        path = np.cos(np.pi * share)[:, None] * rng.normal(0, (0.25, 0.12, 0.02))
    arm = reaching(middle + path, rng)
    return arm, arm if rng.random() < 0.1 else None
