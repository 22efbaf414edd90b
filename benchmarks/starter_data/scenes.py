"""Labelled streams of one person each, who acts now and then among everyday motion."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from benchmarks.starter_data import arms
from benchmarks.starter_data.camera import HANDS, View, filmed
from benchmarks.starter_data.motion import (
    ARMS,
    FPS,
    HEAD,
    HIPS,
    LAYOUT,
    LEFT_ARM,
    LEFT_LEG,
    LEGS,
    RIGHT_ARM,
    RIGHT_LEG,
    ROOT,
    SHOULDERS,
    SPINE,
    backwards,
    from_places,
    lasting,
    mirrored,
    normalised,
    transition,
)
from benchmarks.starter_data.recorded import motions
from streamsig.capture.performer import ACTIONS, puppet
from streamsig.capture.performer.actions import STANDING
from streamsig.pose.recording import Recording, Span
from streamsig.training.anatomy import turned
from streamsig.training.rehearsal.variation import wander
from streamsig.training.sides import UNKNOWN

SECONDS = 25
VIEWS = {"whole": 0.55, "upper": 0.17, "close": 0.28}
ACTION_ODDS = {"wave": 3.6, "clap": 3.2, "punch": 2.2, "kick": 3.5, "squat": 2.2, "jumping_jack": 2.5}
ACTION_ODDS |= {"sit_down": 3.5, "stand_up": 9}
ARM_ODDS = {"talk": 4.5, "handling": 2.5, "touching_the_head": 3, "holding_out": 2, "drawing": 2.5}
ARM_ODDS |= {"hand_up": 1.7}
RECORDED_ODDS = {"everyday": 3, "travel": 2.5, "exercise": 1.2, "stooping": 1.2}
ODDS = ACTION_ODDS | ARM_ODDS | RECORDED_ODDS | {"performed": 0.8, "shifting": 1.5, "half_rise": 3}
"""Of what comes next in a scene, among all that its view and the person's posture allow."""
NEEDS_LEGS = {"kick", "squat", "sit_down", "stand_up", "jumping_jack"}
NEEDS_STANDING = {"kick", "squat", "sit_down", "jumping_jack", "travel", "exercise", "stooping"}
NEEDS_FRONT = {"wave", "clap", "jumping_jack"}
OUTWARDS = {"wave": 0.9, "clap": 0.6, "punch": 0.1}
"""How far to the side the arms may rise for each."""
TRUNK = [SPINE, SHOULDERS, HEAD]


def scene(seed: int) -> Recording:
    rng = np.random.default_rng(seed)
    view: View = rng.choice(list(VIEWS), p=list(VIEWS.values()))
    from_the_side = view == "whole" and rng.random() < 0.3
    yaw = (
        rng.choice([-1, 1]) * rng.uniform(0.7, 1.8)
        if from_the_side
        else np.clip(rng.normal(0, 0.4), -0.9, 0.9)
    )
    actor = _Actor(rng, is_seated=rng.random() < (0.15 if view == "whole" else 0.6))
    ruled_out = (NEEDS_FRONT if from_the_side else set()) | (set() if view == "whole" else NEEDS_LEGS)
    while actor.frames < SECONDS * FPS:
        kinds = sorted(
            ODDS.keys() - ruled_out - (NEEDS_STANDING if actor.is_seated else {"stand_up", "half_rise"})
        )
        odds = np.array([ODDS[kind] for kind in kinds])
        actor.do(str(rng.choice(kinds, p=odds / odds.sum())))
    motion = np.concatenate(actor.pieces)
    motion[:, 1:] += rng.uniform(0, 0.04) * wander(rng, len(motion), 1.5 * FPS, 14, 3)
    motion[:, LEGS] += rng.uniform(0, 0.13) * wander(rng, len(motion), 3 * FPS, 4, 3)
    points = filmed(normalised(motion), view, yaw, rng)
    ongoing = [start for start, _, label in actor.spans if label in OUTWARDS and start < len(points) / 2]
    first = (
        ongoing[0] + rng.integers(FPS) if ongoing and rng.random() < 0.5 else 0
    )  # a stream may begin in an action
    spans = tuple(
        Span(
            max(start, first) / FPS,
            (stop - 1) / FPS,
            label if _shows(points[max(start, first) : stop], label) else UNKNOWN,
        )
        for start, stop, label in actor.spans
        if stop > first + 1
    )
    times = np.arange(len(points)) / FPS
    return Recording(
        f"scene {seed}", LAYOUT, times[first:], points[first:, None].astype(np.float32), spans=spans
    )


def _shows(points: np.ndarray, label: str) -> bool:
    hands_seen = np.isfinite(points[:, HANDS, 0]).mean(axis=1) >= (1 if label == "clap" else 0.5)
    return len(points) > 0.6 * FPS and (label in NEEDS_LEGS or hands_seen.mean() > 0.5)


def _performed(
    name: str, rng: Generator, rest: puppet.Posture = STANDING, seconds: float | None = None
) -> np.ndarray:
    """One of the performer's actions."""
    durations, keys = zip(*ACTIONS[name](rest, rng, seconds), strict=True)
    times = np.cumsum([-1, 1, *durations, 1])
    controls = PchipInterpolator(times, [posture.body() for posture in (rest, rest, *keys, keys[-1])])
    points = puppet.joints(controls(np.arange(0, times[-2], 1 / FPS)))
    return from_places(dict(zip(puppet.LAYOUT.joints, points.swapaxes(0, 1), strict=True)))


class _Actor:
    """Writes a motion piece by piece, and the frames that each action covers."""

    def __init__(self, rng: Generator, is_seated: bool) -> None:
        self.rng, self.is_seated, self.frames = rng, is_seated, 0
        self.pieces: list[np.ndarray] = []
        self.spans: list[tuple[int, int, str]] = []
        self._settle(self._descent("sit_down")[-1] if is_seated else self._descent("sit_down")[0])
        self._add(self._still(0.2))

    def do(self, kind: str) -> None:
        rng = self.rng
        if kind in ("sit_down", "stand_up"):
            self._change_posture(kind)
            if self.is_seated and rng.random() < 0.35:
                self._change_posture("stand_up")
        elif kind == "squat":
            self._squats()
        elif kind == "jumping_jack":
            self._jumping_jacks()
        elif kind == "half_rise":
            self._half_rise()
        elif kind == "performed":
            motion = _performed(rng.choice(["swipe_left", "swipe_right", "hands_up"]), rng)
            self._add(self._in_posture(self._varied(motion)))
        elif kind == "shifting":
            self._shift()
        elif kind in ("wave", "clap", "punch", "kick"):
            self._act(kind)
        elif kind in ARM_ODDS:
            self._add(
                self._either_side(self._with_arms(getattr(arms, kind))),
                None,
                rng.uniform(0.9, 1.7),
                rng.uniform(0, 0.8),
            )
        else:
            self._add(self._in_posture(self._recorded(kind)), slowness=1.5)
        if rng.random() < 0.3:
            self._rest_arms()
        if rng.random() < 0.8:
            self._add(self._still(rng.uniform(0.2, 1.5)), slowness=1.2)

    def _act(self, label: str) -> None:
        """The span runs from when the body sets out until it is nearly back at rest."""
        rng, start, chance = self.rng, self.frames, self.rng.random()
        if chance < (0.24 if label == "wave" else 0.18):
            self._add(self._in_posture(self._varied(_performed(label, rng))), label)
        elif label == "wave" and chance < 0.29:  # the arms of jumping jacks, with the feet on the ground
            jacks = np.concatenate([lasting(self._jack(), rng.uniform(0.8, 2))] * rng.integers(2, 5))
            self._add(self._with_arms(lambda _: (jacks[:, RIGHT_ARM],) * 2), label)
        elif label == "kick" or (label == "punch" and chance < 0.4):
            motion = self._recorded(label)
            if label == "kick" and rng.random() < 0.4:
                motion[:, ARMS] = self._rest[ARMS]
            self._add(self._in_posture(motion), label)
        else:
            style = arms.wide_wave if label == "wave" and chance > 0.75 else getattr(arms, label)
            motion = self._with_arms(style)
            if label == "punch":  # the shoulder follows the arm
                twist = (motion[:, LEFT_ARM[0], 2] - motion[:, RIGHT_ARM[0], 2]) * rng.uniform(0, 0.5)
                motion[:, SHOULDERS] = turned(motion[:, SHOULDERS], -twist)
            self._add(self._either_side(motion), None, rng.uniform(0.9, 1.5), rng.uniform(0, OUTWARDS[label]))
            self._add(self._still(0.1))
            self.spans.append((start + 1, self.frames - 3, label))

    def _change_posture(self, label: str) -> None:
        descent, start = self._descent("sit_down"), self.frames
        if self.rng.random() < 0.3:  # turning towards the seat, or away from it
            descent = turned(descent, self.rng.normal(0, 0.7) * np.linspace(1, 0, len(descent))[:, None])
        motion = descent if label == "sit_down" else backwards(descent)
        self.is_seated = label == "sit_down"
        start = self._add(motion) if self.is_seated else max(start, self._add(motion, slowness=1.3) - 5)
        self._settle(motion[-1])
        self._add(self._still(0.7 if self.is_seated else 0.4))
        self.spans.append((start, self.frames, label))
        self._add(self._still(self.rng.uniform(0.1, 1)))

    def _half_rise(self) -> None:
        """Off the seat and down again, without coming upright."""
        descent = self._descent(self.rng.choice(["sit_down", "squat"]))
        height = descent[:, ROOT, 1] - descent[-1, ROOT, 1]
        low = lasting(
            descent[np.argmax(height < self.rng.uniform(0.4, 0.9) * height[0]) - 1 :],
            self.rng.uniform(0.4, 1),
        )
        self._add(np.concatenate([backwards(low), low]))
        self._settle(low[-1])

    def _squats(self) -> None:
        rng, descent = self.rng, self._descent("squat")
        seconds, pause = np.exp(rng.uniform(-0.7, 0.7)), rng.choice([0.0, 0.3, 1.0])
        self._add(descent[:1].repeat(rng.integers(1, FPS), axis=0))
        for _ in range(rng.integers(1, 6)):
            down, up = (lasting(descent, seconds * rng.uniform(0.8, 1.2)) for _ in range(2))
            hold = down[-1:].repeat(round(FPS * min(rng.exponential(0.12), 0.7)), axis=0)
            self._add(np.concatenate([down, hold, backwards(up)]), "squat")
            self._add(descent[:1].repeat(1 + round(FPS * pause * rng.random()), axis=0))

    def _jumping_jacks(self) -> None:
        jack, seconds = self._jack(), self.rng.uniform(0.7, 1.5)
        for _ in range(self.rng.choice([1, 3, 5, 8])):
            self._add(lasting(jack, seconds * self.rng.uniform(0.92, 1.08))[:-1], "jumping_jack")

    def _jack(self) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.35:
            jack = self._recorded("jumping_jack")
        else:
            jack = _performed("jumping_jack", rng)
            jack = jack[round(0.13 * len(jack)) : round(0.92 * len(jack))]
        raised = (jack[:, ARMS[:1], 1] + 1) / 2
        jack[:, ARMS, 1] += raised * np.tile(rng.uniform((-1.1, -0.5), (0, 0.6))[[0, 1, 1]], 2)
        jack[:, LEGS, 0] *= rng.uniform(0.7, 1.15)
        return jack

    def _shift(self) -> None:
        """Leaning and turning; on a seat also moving the legs, or sitting as on the floor."""
        rng, motion = self.rng, self._still(self.rng.uniform(1, 3))
        lean = wander(rng, len(motion), FPS, 1, 3) * (0.2, 0, 0.3)
        motion[:, [SPINE, HEAD]] += lean
        motion[:, SHOULDERS, 1] -= lean[:, 0, 0]
        motion[:, TRUNK + ARMS] = turned(motion[:, TRUNK + ARMS], 0.4 * wander(rng, len(motion), FPS, 1))
        if self.is_seated:
            self._rest[LEGS] += rng.normal(0, 0.35, (4, 3))
            self._rest = normalised(self._rest)
            motion[:, LEGS] = self._rest[LEGS]
        self._add(normalised(motion), slowness=1.5)

    def _descent(self, label: str) -> np.ndarray:
        """The way down, with the knees more or less apart, and mostly with other arms."""
        rng = self.rng
        if rng.random() < 0.3:
            motion = _performed(label, rng)
            motion = self._varied(motion[: motion[:, ROOT, 1].argmin() + 1] if label == "squat" else motion)
        else:
            motion = self._recorded(label if rng.random() < 0.7 else rng.choice(["squat", "sit_down"]))
            lowest = rng.uniform(0.35, 0.75) if label == "sit_down" else rng.uniform(0.1, 0.65)
            motion = motion[: max((motion[:, ROOT, 1] > lowest).sum() + 1, 3)]
            motion = lasting(motion, rng.uniform(0.6, 1.6))
            depth = (motion[0, ROOT, 1] - motion[:, ROOT, 1])[:, None, None] / np.ptp(motion[:, ROOT, 1])
            if rng.random() < (0.9 if label == "squat" else 0.6):
                low = arms.squatting(rng) if label == "squat" else arms.resting(rng, True)
                high = low if rng.random() < 0.45 else arms.resting(rng, False)
                motion[:, ARMS] = _both(*high) + depth * (_both(*low) - _both(*high))
        stance, knees = rng.exponential(0.1 if label == "squat" else 0.03), rng.exponential(0.35) - 0.15
        for (thigh, shin), way in ((LEFT_LEG, -1), (RIGHT_LEG, 1)):
            apart = knees * (1 + motion[:, thigh, 1])
            motion[:, thigh, 0] += way * (stance + apart)
            motion[:, shin, 0] += way * (stance - 0.3 * apart)
        return normalised(motion)

    def _settle(self, pose: np.ndarray) -> None:
        """Take a pose's legs as those at rest, with the trunk upright."""
        rng, self._rest = self.rng, pose.copy()
        self._rest[ROOT] *= (0, 1, 0)
        self._rest[[SPINE, HEAD]] = rng.normal((0, 1, 0), (0.04, 0, 0.15 if self.is_seated else 0.05), (2, 3))
        self._rest[[HIPS, SHOULDERS]] = (1, 0, 0)
        if not self.is_seated:
            apart = rng.uniform(-0.03, 0.15)
            self._rest[LEGS], self._rest[ROOT, 1] = [(way * apart, -1, 0) for way in (-1, -1, 1, 1)], 0.98
        self._rest_arms()

    def _rest_arms(self) -> None:
        self._rest[ARMS] = _both(*self.rng.permutation(arms.resting(self.rng, self.is_seated)))
        self._rest = normalised(self._rest)

    def _still(self, seconds: float) -> np.ndarray:
        return self._rest[None].repeat(round(seconds * FPS), axis=0)

    def _with_arms(self, style: Callable[[Generator], arms.Arms]) -> np.ndarray:
        right, left = style(self.rng)
        motion = self._still(len(right) / FPS)
        motion[:, RIGHT_ARM] = right
        if left is not None:
            motion[:, LEFT_ARM] = left * (-1, 1, 1)
        return motion

    def _either_side(self, motion: np.ndarray) -> np.ndarray:
        if self.rng.random() < 0.5:
            idle = (motion[:, LEFT_ARM] == self._rest[LEFT_ARM]).all()
            motion[:, TRUNK + ARMS] = mirrored(motion)[:, TRUNK + ARMS]
            motion[:, RIGHT_ARM] = self._rest[RIGHT_ARM] if idle else motion[:, RIGHT_ARM]
        return motion

    def _recorded(self, kind: str) -> np.ndarray:
        return self._varied(motions()[kind][self.rng.integers(len(motions()[kind]))])

    def _varied(self, motion: np.ndarray) -> np.ndarray:
        motion = lasting(motion, len(motion) / FPS * np.exp(self.rng.normal(0, 0.13)))
        return mirrored(motion) if self.rng.random() < 0.5 else motion

    def _in_posture(self, motion: np.ndarray) -> np.ndarray:
        if self.is_seated:
            motion[:, [ROOT, HIPS, *LEGS]] = self._rest[[ROOT, HIPS, *LEGS]]
        return motion

    def _add(
        self, motion: np.ndarray, label: str | None = None, slowness: float = 1, outwards: float = 0
    ) -> int:
        """Add a motion after a transition to it, and give its first frame."""
        if self.pieces:
            last = self.pieces[-1][-1]
            turn = np.linalg.norm(motion[0, 1:] - last[1:], axis=1).max()
            frames = round(FPS * slowness * self.rng.uniform(0.28, 0.55) * turn**0.7)
            self.pieces.append(transition(last, motion[0], frames, outwards))
            self.frames += frames
        self.pieces.append(motion)
        start, self.frames = self.frames, self.frames + len(motion)
        if label:
            self.spans.append((start, self.frames, label))
        return start


def _both(right: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The rows `ARMS` of a pose."""
    return np.concatenate([left * (-1, 1, 1), right])
