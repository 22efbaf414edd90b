"""Playing a script: frames from key postures, with a person's sway."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from queue import SimpleQueue

import numpy as np

from streamsig.capture.performer.actions import SEATED, STANDING
from streamsig.capture.performer.hand import Hand
from streamsig.capture.performer.puppet import Posture
from streamsig.capture.performer.script import (
    NEEDS_STANDING,
    Cue,
    Line,
    Side,
    check_label,
    demo_script,
    passages,
    repertoire,
)
from streamsig.capture.performer.sensor import Sensor
from streamsig.pose.frame import NONE, Frame, Track
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Recording, Span

IDLE_SECONDS = 0.15
"""How long an idle `Performer` may take to notice a request."""
# How far each control sways: the trunk in radians, the others in metres. Feet stay put.
_SWAY = np.array([(0.008, 0.001, 0.006), (0.012, 0.02, 0.008), *[(0.006, 0.003, 0.01)] * 4, *[(0, 0, 0)] * 2])
_HAND_SWAY = np.array([Hand((0.1,) * 3, 0.1, (0.05,) * 3, (0.06,) * 4, (0.09,) * 4, 0.1, 0).as_array()] * 2)

Stretch = tuple[str, Layout, np.ndarray, np.ndarray]
"""A label, and the layout, times (frames,) and points (frames, joints, 3) that bear it."""


def perform(
    script: Sequence[Line], seed: int = 0, *, fps: float = 30, seated: bool = False, track: Track = "body"
) -> Recording:
    """A labelled stream. A seed is one person and one performance, whatever the frame rate.

    `track` chooses the layout: `kinect20`, `hands42` or `mediapipe73`. Hands start out of the picture,
    and go back to where they were after a gesture; the cue `enter` brings one in to stay.

    >>> [span.label for span in perform([1.0, "clap", 2.0, Cue("wave", seconds=20), 1.0]).spans]
    ['clap', 'wave']
    >>> [span.label for span in perform(["enter", "fist", "fidget", "leave"], track="hands").spans]
    ['fist']
    """
    return _recording(list(_play(script, seed, fps, SEATED if seated else STANDING, track)), seed)


def take(
    action: str | Cue, seed: int = 0, *, fps: float = 30, seated: bool = False, track: Track = "body"
) -> Recording:
    """One take, from rest to rest. `none` is five seconds of rest, or of a fidgeting hand."""
    cue = Cue(action) if isinstance(action, str) else action
    rest, line = SEATED if seated or cue.label == "stand_up" else STANDING, 5.0 if cue.label == NONE else cue
    if track == "hands":
        [(_, [(_, rest)])] = passages(
            Cue("enter", side=cue.side), rest, np.random.default_rng([seed, 5]), track
        )
        line = Cue("fidget", 5.0, cue.side) if cue.label == NONE else cue
    stream = _recording(list(_play([line], seed, fps, rest, track)), seed)
    return replace(stream, name=f"{cue.label}_{seed}", label=cue.label, spans=None)


def improvise(
    seed: int = 0, *, fps: float = 30, stream: str = "performer", track: Track = "body"
) -> Iterator[Frame]:
    """Endless labelled frames: rounds of `DEMO_ACTIONS`, `DEMO_GESTURES` or both, with pauses."""
    script = demo_script(np.random.default_rng([seed, 2]), track)
    return _frames(_play(script, seed, fps, STANDING, track), stream)


class Performer:
    """Endless labelled frames of someone who is idle until asked to act. They come as fast as they are read.

    >>> performer = Performer(track="hands")
    >>> performer.act("fist")
    >>> next(label for frame in performer for label in frame.labels if label != "none")
    'fist'
    """

    def __init__(
        self, seed: int = 0, *, fps: float = 30, stream: str = "performer", track: Track = "body"
    ) -> None:
        self.names = repertoire(track)
        """What `act` accepts."""
        self.improvising = False
        """Whether it goes through the demo's rounds while nothing is asked."""
        self.wanted: Sequence[str] = ()
        """Labels to add to those rounds, if they are among `names`. Set it before the first frame."""
        self._track, self._requests, self._next_label = track, SimpleQueue[Cue](), NONE
        self._frames = _frames(_play(self._script(seed), seed, fps, STANDING, track), stream)

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def act(self, name: str, side: Side = "right", seconds: float | None = None) -> None:
        """Act once, after what was asked before. Any thread may call it, and it returns at once."""
        check_label(name, self._track)
        self._requests.put(Cue(name, seconds, side))

    def get_ready(self, name: str) -> None:
        """When idle, sit down or stand up as this action will need."""
        self._next_label = name

    def _script(self, seed: int) -> Iterator[Line]:
        is_seated, rounds = False, demo_script(np.random.default_rng([seed, 2]), self._track, self.wanted)
        is_waiting = False
        while True:
            if self._track == "hands" and not (self.improvising or is_waiting):
                yield Cue("enter", 0.4)
            is_waiting = not self.improvising
            line: Line = IDLE_SECONDS
            if not self._requests.empty():
                line, self._next_label = self._requests.get(), NONE
            elif self.improvising:
                line = next(rounds)
            label = line.label if isinstance(line, Cue) else self._next_label
            if label in (NEEDS_STANDING if is_seated else ("stand_up",)):
                yield from ("stand_up" if is_seated else "sit_down", 0.5)
                is_seated = not is_seated
            if isinstance(line, Cue) and label in ("sit_down", "stand_up"):
                is_seated = label == "sit_down"
            yield line


def _recording(stretches: list[Stretch], seed: int) -> Recording:
    labels, layouts, times, points = zip(*stretches, strict=True)
    spans = tuple(
        Span(float(t[0]), float(t[-1]), label)
        for label, t in zip(labels, times, strict=True)
        if label != NONE
    )
    poses = np.concatenate(points)[:, None].astype(np.float32)
    return Recording("performer", layouts[0], np.concatenate(times), poses, spans=spans, subject=str(seed))


def _frames(stretches: Iterator[Stretch], stream: str) -> Iterator[Frame]:
    for label, layout, times, points in stretches:
        for time, pose in zip(times.tolist(), points, strict=True):
            people = int(np.isfinite(pose).any())
            yield Frame(time, layout, pose[None][:people], labels=(label,) * people, stream=stream)


def _play(script: Iterable[Line], seed: int, fps: float, rest: Posture, track: Track) -> Iterator[Stretch]:
    from scipy.interpolate import PchipInterpolator

    rng, now = np.random.default_rng([seed, 0]), 0.0
    sensor = Sensor(rng, seed, track, rest)
    body_sway, hand_sway = _Sway(rng, _SWAY, 0.35), _Sway(np.random.default_rng([seed, 4]), _HAND_SWAY, 0.7)
    for line in script:
        parts = passages(line, rest, rng, track)
        durations, keys = zip(*(key for _, keys in parts for key in keys), strict=True)
        # Doubled end postures make the spline leave and arrive at rest.
        key_times, postures = now + np.cumsum([-1, 1, *durations, 1]), [rest, rest, *keys, keys[-1]]
        body = PchipInterpolator(key_times, [posture.body() for posture in postures])
        hands = PchipInterpolator(key_times, [posture.hands() for posture in postures])
        ends = key_times[1 + np.cumsum([len(keys) for _, keys in parts])]
        for (label, _), end in zip(parts, ends, strict=True):
            times, now = np.arange(ceil(now * fps - 1e-6), ceil(end * fps - 1e-6)) / fps, end
            if len(times):
                fingers = hands(times)
                fingers += fingers[..., -1:] * hand_sway(times)
                yield label, sensor.layout, times, sensor.see(times, body(times) + body_sway(times), fingers)
        rest = keys[-1]


class _Sway:
    """Two slow sines on each control."""

    def __init__(self, rng: np.random.Generator, amplitudes: np.ndarray, max_hertz: float) -> None:
        self._amplitudes, shape = amplitudes, (2, *amplitudes.shape)
        self._hertz, self._phases = rng.uniform(0.08, max_hertz, shape), rng.uniform(0, 7, shape)

    def __call__(self, times: np.ndarray) -> np.ndarray:
        angles = 2 * np.pi * self._hertz * times[:, None, None, None] + self._phases
        return self._amplitudes * np.sin(angles).sum(axis=1)
