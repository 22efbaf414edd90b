"""Playing a script: frames from key postures, with a person's build, sway and a sensor's jitter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from math import ceil

import numpy as np

from streamsig.capture.performer.actions import ACTIONS, SEATED, STANDING, Cue
from streamsig.capture.performer.puppet import LAYOUT, Posture, joints
from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.recording import Recording, Span

DEMO_ACTIONS = ("wave", "clap", "punch", "kick", "sit_down", "stand_up")
JITTER = 0.003
"""Metres."""
# How far each control sways: the trunk in radians, the others in metres. Feet stay put.
_SWAY = np.array([(0.008, 0.001, 0.006), (0.012, 0.02, 0.008), *[(0.006, 0.003, 0.01)] * 4, *[(0, 0, 0)] * 2])

Line = str | float | Cue
"""A label, the seconds of a pause, or a cue."""
Passage = tuple[str, np.ndarray, np.ndarray]
"""A label, times (frames,) and points (frames, 20, 3)."""


def perform(script: Sequence[Line], seed: int = 0, *, fps: float = 30, seated: bool = False) -> Recording:
    """A labelled stream. A seed is one person and one performance, whatever the frame rate.

    >>> [span.label for span in perform([1.0, "clap", 2.0, Cue("wave", seconds=20), 1.0]).spans]
    ['clap', 'wave']
    """
    passages = list(_play(script, seed, fps, seated))
    spans = tuple(Span(float(t[0]), float(t[-1]), label) for label, t, _ in passages if label != NONE)
    times = np.concatenate([times for _, times, _ in passages])
    points = np.concatenate([points for _, _, points in passages])[:, None].astype(np.float32)
    return Recording("performer", LAYOUT, times, points, spans=spans, subject=str(seed))


def take(action: str | Cue, seed: int = 0, *, fps: float = 30, seated: bool = False) -> Recording:
    """One trimmed take. `none` is five seconds of rest."""
    label = action if isinstance(action, str) else action.label
    stream = perform([5.0 if label == NONE else action], seed, fps=fps, seated=seated or label == "stand_up")
    return replace(stream, name=f"{label}_{seed}", label=label, spans=None)


def improvise(seed: int = 0, *, fps: float = 30, stream: str = "performer") -> Iterator[Frame]:
    """Endless labelled frames: rounds of all `DEMO_ACTIONS` in a changing order, with pauses."""
    for label, times, points in _play(_rounds(np.random.default_rng([seed, 2])), seed, fps, seated=False):
        for time, pose in zip(times.tolist(), points, strict=True):
            yield Frame(time, LAYOUT, pose[None], labels=(label,), stream=stream)


def _rounds(rng: np.random.Generator) -> Iterator[Line]:
    numbers = [["wave"], ["clap"], ["punch"], ["kick"], ["sit_down", "stand_up"]]
    for round_ in count():
        for number in rng.permutation(len(numbers)) if round_ else range(len(numbers)):
            for label in numbers[number]:
                yield rng.uniform(1.5, 2.5)
                yield Cue(label, side="left" if round_ and rng.random() < 0.3 else "right")


def _play(script: Iterable[Line], seed: int, fps: float, seated: bool) -> Iterator[Passage]:
    from scipy.interpolate import PchipInterpolator

    rng, sensor = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])
    build = rng.uniform(0.92, 1.08) * np.array([rng.uniform(0.95, 1.05), 1, 1])
    place, yaw = np.array([rng.uniform(-0.25, 0.25), -0.95, rng.uniform(2.4, 3.0)]), rng.uniform(-0.15, 0.15)
    facing = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
    hertz, phases = rng.uniform(0.08, 0.35, (2, *_SWAY.shape)), rng.uniform(0, 7, (2, *_SWAY.shape))
    rest, now = SEATED if seated else STANDING, 0.0
    for line in script:
        label, durations, postures = _keys(line, rest, rng)
        # Doubled end postures make the spline leave and arrive at rest.
        key_times = now + np.cumsum([-1, 1, *durations, 1])
        spline = PchipInterpolator(key_times, np.array([rest, rest, *postures, postures[-1]], float))
        times = np.arange(ceil(now * fps - 1e-6), ceil(key_times[-2] * fps - 1e-6)) / fps
        rest, now = postures[-1], key_times[-2]
        if len(times):
            sway = _SWAY * np.sin(2 * np.pi * hertz * times[:, None, None, None] + phases).sum(axis=1)
            points = (joints(spline(times) + sway) * build) @ facing + place
            yield label, times, points + sensor.normal(0, JITTER, points.shape)


def _keys(line: Line, rest: Posture, rng: np.random.Generator) -> tuple[str, list[float], list[Posture]]:
    if not isinstance(line, str | Cue):
        return NONE, [max(line, 1e-3)], [rest]
    cue = Cue(line) if isinstance(line, str) else line
    if cue.label not in ACTIONS:
        raise StreamsigError(f"The performer cannot {cue.label!r}. {suggestion(cue.label, ACTIONS)}")
    if cue.label in (("kick", "sit_down") if rest == SEATED else ("stand_up",)):
        raise StreamsigError(
            f"The performer cannot {cue.label} while {'seated' if rest == SEATED else 'standing'}."
        )
    tempo = rng.uniform(0.88, 1.15) if cue.seconds is None else 1.0
    keys = list(ACTIONS[cue.label](rest, rng, cue.seconds))
    postures = [posture.mirrored() if cue.side == "left" else posture for _, posture in keys]
    return cue.label, [tempo * seconds for seconds, _ in keys], postures
