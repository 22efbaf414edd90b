"""Gestures of the right hand before a laptop, as key postures. Each one varies from time to time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from streamsig.capture.performer.hand import Hand
from streamsig.capture.performer.puppet import Key, Posture

_ELBOW = (0.45, -1, 0.1)
_SLACK = 0.25


class Gesture(NamedTuple):
    """The phases of a gesture between two rests. Only the stroke bears its label."""

    preparation: list[Key]
    stroke: list[Key]


Maker = Callable[[Posture, Generator, float | None], Gesture]
"""From the posture at rest, and the seconds to keep the gesture up, if they are given."""


def raised(rest: Posture, rng: Generator) -> Posture:
    """The right hand in the picture, relaxed."""
    curl = rng.uniform(0.8, 1.35)
    hand = Hand(
        aim=(rng.uniform(-1.2, 0), rng.uniform(0, 1.5), rng.uniform(-1.6, -0.5)),
        roll=rng.uniform(0.1, 1.1),
        knuckles=tuple(curl * np.array(Hand().knuckles)),
        curls=tuple(curl * np.array(Hand().curls)),
    )
    return _at(rest, _place(rng) - (0, 0.02, 0), hand)


def fidgeting(rest: Posture, rng: Generator, seconds: float) -> list[Key]:
    """Aimless movement of a relaxed right hand, now and then up to the face, and back to rest."""
    keys: list[Key] = []
    while sum(duration for duration, _ in keys) < seconds - 1.2:
        posture = raised(rest, rng)
        hand = posture.right_hand
        hand = hand.but(
            roll=hand.roll + rng.uniform(-0.3, 0.9),
            thumb=np.add(hand.thumb, rng.normal(0, 0.1, 3)),
            curls=np.add(hand.curls, rng.normal(0, 0.15, 4)),
        )
        place = posture.right_wrist + rng.normal(0, 0.025, 3)
        if rng.random() < 0.2:
            place, hand = rng.normal((-0.11, 0.07, -0.17), 0.02), hand.but(aim=(-1, 2, 0), roll=2.3)
        keys.append((rng.uniform(0.6, 1.3), _at(rest, place, hand)))
    return [*keys, (0.8, rest)]


def _place(rng: Generator) -> np.ndarray:
    """Where the wrist gestures, from the shoulder."""
    return rng.uniform((-0.1, -0.07, -0.34), (0.0, 0.02, -0.23))


def _at(rest: Posture, place: np.ndarray, hand: Hand) -> Posture:
    return rest.but(right_wrist=tuple(place), right_elbow=_ELBOW, right_hand=hand)


def _shape(rng: Generator, straight: str, spread: tuple[float, float] = (0.1, 0.6)) -> Hand:
    """An upright hand that faces the camera. `straight` has the initial of each digit that is not bent."""
    is_straight = np.array([initial in straight for initial in "imrp"])
    knuckles = np.where(is_straight, rng.uniform(0.0, 0.22), rng.uniform(0.7, 1.35))
    curls = np.where(is_straight, rng.uniform(0.0, 0.18), rng.uniform(1.6, 2.05))
    apart = rng.uniform(*spread)
    if "t" in straight:
        thumb = np.array([-0.55 - 0.55 * apart, 1.2 - 0.35 * apart, -0.25])
    else:  # it lies on the first bent finger
        thumb = np.array([-0.2 + 0.19 * is_straight.argmin(), 1.03 - 0.09 * is_straight.argmin(), -0.45])
    return Hand(
        aim=(rng.normal(-0.35, 0.55), 3.0, rng.normal(-0.1, 0.55)),
        roll=rng.normal(0.1, 0.2),
        thumb=tuple(thumb + rng.normal(0, 0.05, 3)),
        knuckles=tuple(knuckles + rng.normal(0, 0.05, 4)),
        curls=tuple((curls + rng.normal(0, 0.05, 4)).clip(0)),
        spread=apart,
        slack=_SLACK,
    )


def _open(rng: Generator) -> Hand:
    return _shape(rng, "timrp", (0.15, 1.0))


def _fist(rng: Generator) -> Hand:
    return _shape(rng, "", (0, 0.1))


def _thumb_out(roll: float, inwards: tuple[float, float]) -> Callable[[Generator], Hand]:
    def shape(rng: Generator) -> Hand:
        aim = (-rng.uniform(*inwards), rng.uniform(-0.6, 0.6), -rng.uniform(1, 3))
        thumb = rng.normal((-1.2, 0.7, -0.18), (0.03, 0.12, 0.07))
        return _fist(rng).but(aim=aim, roll=rng.normal(roll, 0.15), thumb=thumb)

    return shape


def _touching(hand: Hand, rng: Generator) -> Hand:
    """The same hand with the tips of its index finger and thumb together."""
    hand = hand.but(
        knuckles=(rng.uniform(0.7, 1.0), *hand.knuckles[1:]), curls=(rng.uniform(0.7, 1.05), *hand.curls[1:])
    )
    return hand.but(thumb=hand.fingertip(0) - (0.03, 0.05, 0))


def _held(shape: Callable[[Generator], Hand]) -> Maker:
    def make(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
        place, hand = _place(rng), shape(rng)
        forming = hand.but(curls=np.add(hand.curls, Hand().curls) / 2, thumb=Hand().thumb)
        return Gesture(
            [(rng.uniform(0.35, 0.55), _at(rest, place - (0, 0.015, -0.015), forming))],
            [
                (rng.uniform(0.15, 0.28), _at(rest, place, hand)),
                (seconds or rng.uniform(0.8, 1.8), _at(rest, place + rng.normal(0, 0.006, 3), hand)),
            ],
        )

    return make


def _closing(rest: Posture, rng: Generator, opened: Hand, closed: Hand, seconds: float) -> Gesture:
    place, closed = _place(rng), closed.but(aim=opened.aim, roll=opened.roll)
    before, after = _at(rest, place, opened), _at(rest, place + rng.normal(0, 0.008, 3), closed)
    return Gesture(
        [(rng.uniform(0.45, 0.65), before)],
        [(rng.uniform(0.08, 0.2), before), (rng.uniform(0.16, 0.35), after), (seconds, after)],
    )


def _pinch(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
    hand = _shape(rng, "imrp" if rng.random() < 0.5 else "i")
    opened = hand.but(
        roll=rng.uniform(0.2, 1.0),
        knuckles=(rng.uniform(0.15, 0.45), *hand.knuckles[1:]),
        thumb=rng.normal((-0.7, 0.8, -0.8), 0.07),
    )
    return _closing(rest, rng, opened, _touching(opened, rng), seconds or rng.uniform(0.15, 0.4))


def _grab(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
    return _closing(rest, rng, _open(rng), _fist(rng), seconds or rng.uniform(0.15, 0.4))


def _swipe(x: int, y: int) -> Maker:
    """Towards (x, y). Either an upright hand wipes, or one that points at the camera slaps from the wrist."""

    def make(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
        middle, hand = _place(rng) - (0.025 * abs(x), 0, 0), _shape(rng, "timrp", (0, 0.6))
        half = np.array([x, y, 0]) * (rng.uniform(0.08, 0.16) if x else rng.uniform(0.06, 0.1))
        half += rng.normal(0, 0.012, 3)
        lean, roll = rng.uniform(0.2, 1.6), hand.roll + abs(x) * rng.uniform(0, 1.1)
        aims = [np.add(hand.aim, (way * lean * x, 0, 2 * lean * min(way * y, 0))) for way in (-1, 1)]
        if rng.random() < 0.35:
            middle[1] += 0.05  # where an upright hand has its knuckles
            half, roll = half * rng.uniform(0.6, 1), abs(x) * rng.uniform(1.0, 1.6)
            aims = [
                rng.normal((0, -0.3, -2), 0.3) + way * rng.uniform(1.5, 5) * np.array([x, y, 0])
                for way in (-1, 1)
            ]
        start, end = (
            _at(rest, middle + way * half, hand.but(aim=aim, roll=roll))
            for way, aim in zip((-1, 1), aims, strict=True)
        )
        return Gesture(
            [(rng.uniform(0.6, 0.9), start), (rng.uniform(0.05, 0.3), start)],
            [(rng.uniform(0.25, 0.5), end), (0.1, end)],
        )

    return make


def _circle(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
    """Clockwise as the person sees it, from near the top. The left hand draws its mirror image."""
    middle, hand = _place(rng), _shape(rng, "i" if rng.random() < 0.6 else "timrp")
    radii, step = rng.uniform(0.05, 0.085) * rng.uniform(0.85, 1.15, 3), rng.uniform(0.9, 1.5) / 12
    angles = rng.normal(0, 0.4) + np.linspace(0, rng.uniform(1.9, 2.2) * np.pi, 13)
    start, *path = (_at(rest, middle + radii * (np.sin(a), np.cos(a), 0), hand) for a in angles)
    paces = [1.7, *[1.0] * 10, 1.7]
    return Gesture(
        [(rng.uniform(0.55, 0.8), start)], [(step * pace, at) for pace, at in zip(paces, path, strict=True)]
    )


def _wave(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
    place, hand, beat = _place(rng), _open(rng), rng.uniform(0.18, 0.3)
    swing, lean = rng.uniform(0.015, 0.05), rng.uniform(0.7, 1.6)
    ways = (-1.0) ** np.arange(max(3, round((seconds or rng.uniform(1.2, 2.0)) / beat)))
    sides = [
        (beat, _at(rest, place + np.array([way * swing, 0, 0]), hand.but(aim=(way * lean, *hand.aim[1:]))))
        for way in ways * rng.uniform(0.8, 1.2, len(ways))
    ]
    return Gesture([(rng.uniform(0.45, 0.65), _at(rest, place, hand))], sides)


def _zoom(rest: Posture, rng: Generator, seconds: float | None) -> Gesture:
    """Both hands, open, move apart."""
    place, hand = _place(rng), _open(rng).but(roll=rng.uniform(0.2, 1.1))
    together, apart = (
        rest.with_arms((x, *place[1:]), _ELBOW, hand) for x in rng.uniform((-0.12, -0.01), (-0.09, 0.04))
    )
    return Gesture(
        [(rng.uniform(0.6, 0.8), together), (rng.uniform(0.1, 0.3), together)],
        [(rng.uniform(0.4, 0.7), apart), (0.15, apart)],
    )


GESTURES: dict[str, Maker] = {
    "thumbs_up": _held(_thumb_out(1.5, (0.3, 3))),
    "thumbs_down": _held(_thumb_out(-1.35, (1.5, 4))),
    "open_palm": _held(_open),
    "fist": _held(_fist),
    "point": _held(lambda rng: _shape(rng, "i")),
    "victory": _held(lambda rng: _shape(rng, "im", (1.1, 2.2))),
    "three": _held(lambda rng: _shape(rng, "imr", (0.6, 1.4))),
    "pinch": _pinch,
    "grab": _grab,
    "swipe_left": _swipe(-1, 0),
    "swipe_right": _swipe(1, 0),
    "swipe_up": _swipe(0, 1),
    "swipe_down": _swipe(0, -1),
    "circle": _circle,
    "wave": _wave,
    "zoom": _zoom,
}
