"""What the performer's body can do, as key postures. Reach and tempo are in the range of real people's."""

from collections.abc import Callable, Iterator

import numpy as np

from streamsig.capture.performer.hand import Hand
from streamsig.capture.performer.puppet import Key, Posture

STANDING = Posture()
SEATED = Posture(pelvis=(0, 0.60, 0.42), trunk=(-0.05, 0, 0)).with_arms((0.0, -0.33, -0.30), (0.5, -0.5, 0.7))

_FLAT = Hand(roll=0, thumb=(-0.8, 1.05, -0.25), knuckles=(0.1,) * 4, curls=(0.1,) * 4, spread=0.6, slack=0.3)
_FIST = Hand(roll=0.5, thumb=(-0.15, 1.0, -0.45), knuckles=(1.3,) * 4, curls=(1.8,) * 4, spread=0, slack=0.3)

Keys = Iterator[Key]
"""Every action is written for the right side."""


def _wave(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    height, middle, swing = rng.uniform(0.32, 0.4), rng.uniform(0.07, 0.16), rng.uniform(0.17, 0.26)
    forward, beat = rng.uniform(-0.32, -0.22), rng.uniform(0.32, 0.44)
    up = rest.but(right_elbow=(1, -0.8, 0), trunk=(rest.trunk[0], 0, -0.03), right_hand=_FLAT)
    yield 0.28, rest.but(right_wrist=(0.22, -0.12, -0.3), right_elbow=(0.6, -1, 0.3))
    for count in range(2 * round((seconds or rng.uniform(1.4, 2.2)) / (2 * beat)) + 1):
        out = (-1) ** count * swing * rng.uniform(0.85, 1.15)
        yield beat * rng.uniform(0.9, 1.1), up.but(right_wrist=(middle + out, height - 0.3 * out, forward))
    yield 0.3, rest.but(right_wrist=(0.22, -0.15, -0.28), right_elbow=(0.6, -1, 0.3))
    yield 0.35, rest


def _clap(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    height, forward = rng.uniform(-0.2, -0.08), rng.uniform(-0.36, -0.28)
    apart, beat, elbow = rng.uniform(0.06, 0.16), rng.uniform(0.22, 0.3), (0.8, -1, 0.3)
    ready = rest.with_arms((apart + 0.05, height - 0.05, forward + 0.04), elbow, _FLAT.but(roll=1.5))
    yield 0.45, ready
    for _ in range(max(1, round((seconds or rng.uniform(1.4, 2.2)) / (2 * beat)))):
        yield 0.85 * beat, ready.with_arms((-0.135, height, forward), elbow)
        yield (
            1.15 * beat,
            ready.with_arms((apart * rng.uniform(0.8, 1.2), height - 0.02, forward + 0.03), elbow),
        )
    yield 0.5, rest


def _punch(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    lean, target = rest.trunk[0], (rng.uniform(-0.1, -0.02), rng.uniform(0.02, 0.12), -0.53)
    ready = rest.but(
        right_wrist=(0.02, rng.uniform(-0.08, 0.02), -0.19), right_elbow=(0.5, -1, 0.3), right_hand=_FIST
    )
    out = ready.but(right_wrist=target, trunk=(lean + 0.08, rng.uniform(0.25, 0.45), 0))
    yield 0.4, ready.but(trunk=(lean, -0.12, 0))
    yield rng.uniform(0.18, 0.26), out
    yield rng.uniform(0.1, 0.2), out
    yield 0.28, ready
    yield 0.42, rest


def _kick(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    balanced = rest.but(pelvis=(-0.07, 0.99, 0.02)).with_arms((0.14, -0.44, -0.12), rest.right_elbow)
    bent = balanced.but(right_ankle=(0.08, 0.36, -0.2), trunk=(-0.06, 0, 0))
    yield 0.22, balanced.but(right_ankle=(0.12, 0.09, 0.06))
    yield 0.22, bent
    yield 0.2, balanced.but(right_ankle=(0.06, rng.uniform(0.52, 0.75), -0.78), trunk=(-0.2, 0, 0))
    yield 0.26, bent.but(right_ankle=(0.08, 0.26, -0.28))
    yield 0.22, balanced
    yield 0.25, rest


def _crouch(rng: np.random.Generator) -> Posture:
    """Halfway between chair and standing, with the head over the feet."""
    crouch = Posture(pelvis=(0, 0.74, 0.3), trunk=(rng.uniform(0.55, 0.75), 0, 0))
    return crouch.with_arms((0.03, -0.42, -0.1), crouch.right_elbow)


def _sit_down(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    yield 0.75, _crouch(rng)
    yield 0.4, SEATED.but(trunk=(0.42, 0, 0), right_wrist=(0, -0.36, -0.2), left_wrist=(0, -0.36, -0.2))
    yield 0.55, SEATED


def _stand_up(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    yield 0.5, rest.but(trunk=(0.55, 0, 0)).with_arms((0, -0.36, -0.16), rest.right_elbow)
    yield 0.35, _crouch(rng)
    yield 0.7, STANDING


def _swipe(start: float, end: float) -> "Action":
    def keys(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
        height, raised = rng.uniform(-0.12, 0.02), rest.but(right_elbow=(0.5, -1, 0.2), right_hand=_FLAT)
        yield 0.45, raised.but(right_wrist=(start, height, -0.3))
        yield 0.25, raised.but(right_wrist=((start + end) / 2, height + 0.03, -0.45))
        yield 0.25, raised.but(right_wrist=(end, height, -0.3))
        yield 0.5, rest

    return keys


def _hands_up(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    up = rest.with_arms((rng.uniform(0.1, 0.2), rng.uniform(0.38, 0.46), -0.08), (1, -0.5, 0), _FLAT)
    yield 0.3, rest.with_arms((0.15, -0.05, -0.3), (0.6, -1, 0.3))
    yield 0.3, up
    yield seconds or rng.uniform(1.5, 2.5), up
    yield 0.3, rest.with_arms((0.15, -0.05, -0.3), (0.6, -1, 0.3))
    yield 0.35, rest


def _squat(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    depth = rng.uniform(0.3, 0.48)
    low = rest.but(pelvis=(0, 1 - depth, 0.55 * depth), trunk=(rng.uniform(0.35, 0.7), 0, 0))
    wrists = [(-0.02, -0.03, -0.5), (-0.13, -0.08, -0.25), (0.04, -0.45, -0.15)]  # ahead, at the chest, low
    low = low.with_arms(wrists[rng.integers(len(wrists))], (0.6, -1, 0.4))
    yield rng.uniform(0.75, 1.3), low
    yield seconds or rng.uniform(0.05, 0.3), low
    yield rng.uniform(0.7, 1.1), rest


def _jumping_jack(rest: Posture, rng: np.random.Generator, seconds: float | None) -> Keys:
    beat, wide, hop = rng.uniform(0.24, 0.32), rng.uniform(0.3, 0.45), rng.uniform(0.05, 0.1)
    hands_apart, elbow = rng.uniform(-0.08, 0.18), (0.3, -0.3, 1)

    def jumping(height: float, ankle: tuple[float, float], wrist: tuple[float, float]) -> Posture:
        legs = rest.but(pelvis=(0, height, 0), right_ankle=(*ankle, 0.02), left_ankle=(*ankle, 0.02))
        return legs.with_arms((*wrist, -0.06), elbow, _FLAT.but(roll=0.6))

    in_the_air = jumping(1 + hop, ((wide + 0.13) / 2, 0.08 + hop), (0.53, 0.0))
    yield 0.6 * beat, jumping(0.93, (0.13, 0.065), (0.14, -0.5))
    yield beat, in_the_air
    yield beat, jumping(0.9, (wide, 0.065), (hands_apart, 0.5))
    yield beat, in_the_air
    yield beat, jumping(0.94, (0.13, 0.065), (0.1, -0.51))
    yield 0.5 * beat, rest


Action = Callable[[Posture, np.random.Generator, float | None], Keys]
ACTIONS: dict[str, Action] = {
    "wave": _wave,
    "clap": _clap,
    "punch": _punch,
    "kick": _kick,
    "sit_down": _sit_down,
    "stand_up": _stand_up,
    "swipe_left": _swipe(0.38, -0.3),
    "swipe_right": _swipe(-0.3, 0.38),
    "hands_up": _hands_up,
    "squat": _squat,
    "jumping_jack": _jumping_jack,
}
