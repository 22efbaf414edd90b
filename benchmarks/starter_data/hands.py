"""Labelled streams of one synthetic hand before a laptop, in far more styles than the performer has."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from benchmarks.starter_data.motion import FPS
from streamsig.capture.performer import GESTURES, Cue, perform
from streamsig.capture.performer.actions import SEATED
from streamsig.capture.performer.hand import Hand, hand_joints
from streamsig.pose.acting import one_hand
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import LAYOUTS, swap_sides
from streamsig.pose.recording import Recording, Span
from streamsig.training.rehearsal.variation import wander

SECONDS = 25
SHAPES = ("thumbs_up", "open_palm", "fist", "victory", "point")
ODDS = {
    "shape": 7,
    "swipe": 3,
    "relax": 4,
    "other_sign": 2.5,
    "lower": 2.2,
    "stir": 2.5,
    "leave": 1.2,
    "swing": 1,
}
LOWER_EDGE = -0.2
"""Metres from the middle of the picture."""
_DIGITS_OF_SHAPES = {(1, 1, 1, 1), (0, 0, 0, 0), (1, 1, 0, 0), (1, 0, 0, 0)}


def scene(seed: int) -> Recording:
    """A right hand, or its mirror image."""
    rng = np.random.default_rng(seed)
    if seed % 10 >= 8:
        return (_of_the_performer, _on_a_body)[seed % 2](seed, rng)
    hand = _Hand(rng)
    while hand.times[-1] < SECONDS:
        getattr(hand, rng.choice(list(ODDS), p=np.array([*ODDS.values()]) / sum(ODDS.values())))()
    times = np.arange(0, hand.times[-1], 1 / FPS)
    times = times[rng.integers(3 * FPS) :]  # a stream may begin in a gesture
    points = _filmed(PchipInterpolator(hand.times, hand.keys)(times), rng)
    spans = tuple(replace(s, start=max(s.start, times[0])) for s in hand.spans if s.end > times[0] + 0.5)
    stream = Recording(f"scene {seed}", LAYOUTS["hand21"], times, points[:, None], spans=spans)
    if rng.random() < 0.5:
        return replace(stream.mirrored(), spans=tuple(replace(s, label=swap_sides(s.label)) for s in spans))
    return stream


def _of_the_performer(seed: int, rng: Generator) -> Recording:
    names = rng.choice([*SHAPES, "fidget", *["swipe_left", "swipe_right"] * 3], 8).tolist()
    script = ["enter", *(line for name in names for line in (rng.uniform(0.2, 1), name)), "leave"]
    return one_hand(perform(script, 1000 + seed, fps=FPS, track="hands"), "right_")


def _on_a_body(seed: int, rng: Generator) -> Recording:
    """A hand that is carried along by the body's actions. Only the middle of an arm's swipe is a gesture."""
    actions = ["wave", "clap", "punch", "kick", "squat", "jumping_jack", *["swipe_left", "swipe_right"] * 2]
    side = rng.choice(["left", "right"])
    names = (*rng.permutation(actions).tolist(), "sit_down", "stand_up")
    script = [line for name in names for line in (0.5, Cue(name, side=side))]
    stream = perform(script, 1000 + seed, fps=FPS, track="body+hands")
    spans = tuple(
        Span(*np.interp([0.25, 0.68], [0, 1], [span.start, span.end]), span.label)
        for span in stream.spans
        if span.label.startswith("swipe")
    )
    return replace(one_hand(stream, f"{side}_"), spans=spans)


def _filmed(keys: np.ndarray, rng: Generator) -> np.ndarray:
    """(frames, 21, 3) as MediaPipe's image landmarks, with NaN below the picture and in blurred frames."""
    frames, (controls, turns, places) = len(keys), np.split(keys, [-6, -3], axis=1)
    unrest = max(rng.uniform(-0.4, 1.6), 0)  # a tracker may hold a still hand perfectly still
    controls[:, 4:15] += 0.04 * unrest * wander(rng, frames, FPS / 2, 11)
    forearm = np.tile(rng.normal((-0.15, 0.8, -0.5), 0.15), (frames, 1))
    points = hand_joints(controls, forearm, 0.093 * np.exp(rng.normal(0, (0.12, 0.04, 0.15))))
    fingers = points[:, 5:].reshape(frames, 4, 4, 3)
    points[:, 5:] = (fingers[:, :, :1] + (fingers - fingers[:, :, :1]) * rng.normal(1, 0.08)).reshape(
        frames, -1, 3
    )
    turns = turns + 0.05 * unrest * wander(rng, frames, FPS, 3)
    points = points @ Rotation.from_rotvec(turns).as_matrix()
    points += rng.uniform(0, 0.005) * wander(rng, frames, 10 * FPS, 21, 3)
    points += 0.001 * unrest * rng.normal(size=points.shape)
    places = places + 0.004 * unrest * wander(rng, frames, FPS / 1.5, 3)
    points += places[:, None] + (rng.uniform(-0.1, 0.2), 0, rng.uniform(0.4, 1.0))
    depths = points[..., 2:]
    seen = np.concatenate(
        [points[..., :2] / depths, (depths / depths[:, :1] - 1) * rng.uniform(0.5, 1.2)], axis=2
    )
    keep = rng.uniform(0, 0.2)
    seen = lfilter([1 - keep], [1, -keep], seen - seen[0], axis=0) + seen[0]
    speed = np.linalg.norm(np.gradient(places, axis=0), axis=1) * FPS
    seen[(places[:, 1] < LOWER_EDGE) | (rng.random(frames) < (speed / rng.uniform(1.5, 5)) ** 2)] = np.nan
    return seen.astype(np.float32)


class _Hand:
    """Writes keys: the controls of a `Hand`, a rotation vector, and the wrist's place in metres."""

    def __init__(self, rng: Generator) -> None:
        self.rng, self.spans = rng, list[Span]()
        self.times, self.keys = (
            [0.0],
            [np.hstack([self._relaxed().as_array(), 0, 0, 0, 0, 2 * LOWER_EDGE, 0])],
        )

    def shape(self) -> None:
        rng, label = self.rng, str(self.rng.choice(SHAPES))
        hand = self._performed(label)
        if label in ("victory", "point") and rng.random() < 0.2:  # with its back to the camera
            hand = hand.but(roll=rng.uniform(2.4, 3.2))
        turn = rng.normal(0, (0.2, 0.28, 0.18))
        self._go(rng.uniform(0.25, 0.7), hand, turn, self._near())
        drift = rng.choice([0, 1, 2]) * rng.normal(0, 0.03, (2, 3))
        self._go(
            0.6 + min(rng.exponential(1.6), 7), hand, turn + drift[0], self._place + 0.1 * drift[1], label
        )

    def swipe(self) -> None:
        """Slowly to one side, quickly across, and then slowly back or away."""
        rng, way = self.rng, self.rng.choice([-1, 1])
        hand = self._performed(rng.choice(["open_palm", "victory", "point"], p=(0.8, 0.1, 0.1)))
        hand = hand.but(
            roll=rng.uniform(0, 1.5), spread=0.6 * rng.random(), curls=np.add(hand.curls, 0.3 * rng.random())
        )
        half = np.array([way * rng.uniform(0.04, 0.22), *rng.normal(0, 0.015, 2)])
        swing = way * np.array(
            [0, -rng.uniform(-0.1, 0.6), rng.uniform(0, 0.3 if abs(half[0]) > 0.07 else 0.7)]
        )
        turn, middle = rng.normal((0.2, 0, 0), (0.35, 0.2, 0.15)), self._near()
        before = after = hand
        if rng.random() < 0.5:  # as for a handshake, sweeping about the wrist
            hand, half, swing = self._edge_on(), half * rng.uniform(0.5, 1), 0 * swing
            bends = way * rng.uniform((-1.2, 0.3), (0.1, 1.4)) - 0.2
            before, after = (
                hand.but(aim=(6 * np.sin(bend), hand.aim[1], -6 * np.cos(bend))) for bend in bends
            )
        middle[0] = self._place[0] + half[0] * rng.uniform(-0.6, 1)
        for _ in range(rng.choice([1, 1, 2, 3])):
            self._go(rng.uniform(0.55, 1.2), before, turn - swing, middle - half)
            self._go(rng.uniform(0.03, 0.25 if before is after else 1), before, turn - swing, middle - half)
            self._go(rng.uniform(0.2, 0.35) + abs(half[0]), after, turn + swing, middle + half)
            self._go(0.15, after, turn + swing, middle + half)
            self.spans.append(
                Span(self.times[-3] - 0.05, self.times[-1], "swipe_right" if way > 0 else "swipe_left")
            )
            self._go(rng.uniform(0.01, 0.3 if before is after else 0.8), after, turn + swing, middle + half)
        self.relax() if rng.random() < 0.7 else self.leave()

    def relax(self) -> None:
        self._hold(self._relaxed(), self.rng.normal(0, 0.45, 3))

    def other_sign(self) -> None:
        rng = self.rng
        while tuple(straight := rng.integers(2, size=4)) in _DIGITS_OF_SHAPES:
            pass
        fingers = {
            "knuckles": 0.1 + (1 - straight) * rng.uniform(0.5, 1.2),
            "curls": 0.1 + (1 - straight) * 1.7,
        }
        hand = self._performed(rng.choice(["open_palm", "fist"])).but(**fingers)
        if rng.random() < 0.4:
            hand = self._performed(name := rng.choice(["thumbs_down", "pinch", "three", "victory"]))
            hand = hand.but(thumb=rng.normal((-1.15, 0.75, -0.2), 0.1)) if name == "victory" else hand
        self._hold(hand, rng.normal(0, 0.25, 3))

    def lower(self) -> None:
        """A flat, closed or pointing hand that is not upright: on a desk, at a cup, or pointing away."""
        rng, hand = self.rng, self._performed(self.rng.choice(["open_palm", "fist", "point", "victory"]))
        aim = 4 * np.array([rng.normal(-0.4, 0.7), rng.uniform(-0.9, 0), -rng.uniform(0.3, 1)])
        hand = self._edge_on() if rng.random() < 0.3 else hand.but(aim=aim, roll=rng.uniform(-0.3, 3.2))
        self._hold(hand, rng.normal(0, 0.15, 3))

    def stir(self) -> None:
        """Talking, waving or scratching: quick but small, or up and down."""
        rng, middle = self.rng, self._near()
        hand = (
            self._performed("open_palm").but(roll=rng.uniform(0, 3))
            if rng.random() < 0.4
            else self._relaxed()
        )
        reach, swing = rng.normal(0, (0.018, 0.05, 0.03)), rng.normal(0, 0.3, 3)
        turn, beat = rng.normal(0, 0.3, 3), rng.uniform(0.15, 0.45)
        for count in range(rng.integers(2, 8)):
            way = (-1) ** count * rng.uniform(0.6, 1.3)
            self._go(beat if count else 0.6, hand, turn + way * swing, middle + way * reach)

    def swing(self) -> None:
        """Hanging from an arm that swings or walks along."""
        rng = self.rng
        hand = self._relaxed().but(aim=rng.normal((0, -6, 0), 1.2))
        for count in range(rng.integers(2, 6)):
            place = self._near() + rng.normal(0, (0.14, 0.01, 0.05))
            self._go(rng.uniform(0.3, 0.9) if count else 0.8, hand, rng.normal(0, 0.3, 3), place)

    def leave(self) -> None:
        """Down out of the picture, often slantwise, to come back somewhere else."""
        rng, hand = self.rng, self._relaxed()
        below = self._place * (1, 0, 1) + (rng.normal(0, 0.08), 1.6 * LOWER_EDGE, 0)
        self._go(rng.uniform(0.3, 0.9), hand, rng.normal(0, 0.4, 3), below)
        self._go(1.0, hand, rng.normal(0, 0.4, 3), np.array([rng.normal(0, 0.1), 1.6 * LOWER_EDGE, 0]))

    @property
    def _place(self) -> np.ndarray:
        return self.keys[-1][-3:]

    def _near(self) -> np.ndarray:
        return self._place * (0.7, 0, 0) + self.rng.normal((0, -0.03, 0), (0.04, 0.035, 0.04))

    def _hold(self, hand: Hand, turn: np.ndarray) -> None:
        rng = self.rng
        self._go(rng.uniform(0.4, 1.1), hand, turn, self._near())
        self._go(
            rng.uniform(0.1, 1.8), hand, turn + rng.normal(0, 0.1, 3), self._place + rng.normal(0, 0.008, 3)
        )

    def _performed(self, name: str) -> Hand:
        rng, hand = self.rng, GESTURES[name](SEATED, self.rng, None).stroke[-1][1].right_hand
        is_bent = np.array(hand.curls) > 1
        thumb = np.add(hand.thumb, rng.normal(0, 0.08, 3))
        if name in ("point", "victory", "fist") and rng.random() < 0.3:  # beside the fingers, not across them
            thumb = rng.normal((-0.42, 1.05, -0.3), 0.07)
        if name in ("open_palm", "thumbs_up") and rng.random() < 0.6:  # straight, and more or less spread
            angle = rng.uniform(0.35, 1.5) if name == "open_palm" else rng.uniform(0.8, 1.55)
            thumb = np.array([-0.32 - np.sin(angle), 0.25 + np.cos(angle), rng.uniform(-0.4, 0)])
        return hand.but(
            thumb=thumb,
            knuckles=np.add(hand.knuckles, rng.normal(0, 0.08, 4) + is_bent * rng.normal(0.1, 0.25)),
            curls=np.add(hand.curls, is_bent * rng.normal(-0.1, 0.15)),
            spread=hand.spread * rng.uniform(0.5, 1.5),
        )

    def _edge_on(self) -> Hand:
        """Flat, with the fingers forward and the thumb on top."""
        rng, hand = self.rng, self._performed("open_palm")
        return hand.but(
            aim=(rng.normal(-1, 1.5), rng.uniform(-1.5, 2), -6),
            roll=rng.normal(1.5, 0.25),
            thumb=rng.normal((-0.85, 0.95, -0.2), 0.15),
            knuckles=np.add(hand.knuckles, rng.uniform(0, 0.6)),
        )

    def _relaxed(self) -> Hand:
        rng, curl = self.rng, self.rng.uniform(0.8, 1.7)
        return Hand(
            aim=rng.normal((-0.5, 0.4, -0.8), 0.8),
            roll=rng.uniform(0, 3),
            thumb=rng.normal(Hand().thumb, 0.15),
            knuckles=np.multiply(Hand().knuckles, rng.uniform(0.6, 2)) + rng.normal(0, 0.1, 4),
            curls=np.multiply(Hand().curls, curl) + rng.normal(0, 0.12, 4),
            spread=0.7 * rng.random(),
        )

    def _go(self, seconds: float, hand: Hand, turn: np.ndarray, place: np.ndarray, label: str = NONE) -> None:
        self.times.append(self.times[-1] + seconds)
        self.keys.append(np.hstack([hand.as_array(), turn, place]))
        if label != NONE:
            self.spans.append(Span(self.times[-2] - 0.05, self.times[-1] + 0.05, label))
