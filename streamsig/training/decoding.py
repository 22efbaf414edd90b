"""What the decoder must know of each label, read from that label's own examples."""

from collections.abc import Sequence

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.stretching import condition_clip
from streamsig.recognition.decoder import LEFT_CYCLES, DecoderSettings
from streamsig.recognition.strokes import measured
from streamsig.training.rehearsal import Rehearsal
from streamsig.training.rehearsal.movements import STILL, Movement
from streamsig.training.rehearsal.shapes import bending
from streamsig.training.rehearsal.similarity import loop_area
from streamsig.training.rehearsal.variation import leg_joints, mirror_order
from streamsig.training.targets import path_covered, smoothed_places
from streamsig.training.task import Task

NEEDED, SURE = 0.35, 0.45
"""The usual `needed` and `sure`. Calibration replaces them for labels without takes."""
HAND_SURE = 0.6
"""With less, a hand's return strokes and preparations raise half as many false events again."""
EARLIEST_DUE, LATEST_DUE, LATEST_DUE_IF_SHARED = 0.5, 0.65, 0.85
"""A take is due at its far point, within these phases, or after its shared prefix."""
CONTINUED_DUE, CONTINUED_SURE = 1.0, 0.85
"""A take that is the beginning of another waits for its aftermath, and until that other is ruled out."""
CYCLES_DUE, CYCLES_NEEDED = 0.3, 0.7
"""Cycles may stay in any phase, so it is their evidence that says when."""
INSTANT_DUE = 0.45
HELD_SUSTAIN, SUSTAIN = 1.0, 0.3
"""The evidence that each second adds: `HELD_SUSTAIN` in a held pose, `SUSTAIN` in cycles or a span."""
OPPOSITE_COSINE = -0.5
OPENING = 0.6
"""The `bending` from which a finger opens or closes."""
PEAK_SPEED_SHARE, STROKE_SPEED_SHARE = 0.75, 0.4
LEG_SHARE = 0.25
"""If the legs make this share of a label's motion, they alone count: a squat is one whatever the arms do."""
WEIGHED_CLIPS = 30
EXAMPLES = 20


def joint_weights(task: Task, mirror: bool) -> np.ndarray:
    """(labels, points): each joint's share of how far a label's clips stray from their mean and from rest."""
    weights = np.full((len(task.labels), task.body.points), 1e-9)
    for label, row in enumerate(weights):
        for index in np.flatnonzero(task.targets == label)[:WEIGHED_CLIPS]:
            clip = task.clips[index]
            poses = task.body.places(condition_clip(task.body, clip, 16))
            in_view = (~np.isnan(clip.points[..., 0])).mean(axis=0).ravel()
            stray = poses.var(axis=0) + 0.02 * (poses.mean(axis=0) - task.body.rest) ** 2
            row += stray.sum(axis=1) * in_view
    if mirror:
        has_image = task.mirror_labels >= 0
        weights[has_image] += weights[task.mirror_labels[has_image]][:, mirror_order(task.body)]
    legs = leg_joints(task.body)
    weights[np.ix_(weights @ legs > LEG_SHARE * weights.sum(axis=1), ~legs)] = 1e-9
    weights **= 2  # the joints that move most are those that count
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def label_settings(task: Task, rehearsal: Rehearsal, phases: int, weights: np.ndarray) -> DecoderSettings:
    """The settings before calibration. A label with takes goes by those; any other by its spans."""
    examples = [_examples(rehearsal.movements, label) for label in range(len(task.labels))]
    prefixes, each = rehearsal.prefixes, np.ones(len(examples))
    due, needed, sustain = np.array([_timing(task.body, mine) for mine in examples]).T
    stroke, cycle_stroke = np.array(
        [_stroke_lengths(task.body, *pair) for pair in zip(examples, weights, strict=True)]
    ).T
    due = np.maximum(due, prefixes.shared.clip(max=LATEST_DUE_IF_SHARED))
    return DecoderSettings(
        path=np.array([_path(mine, phases, task.body.rate) for mine in examples]),
        odds=each,
        due=np.where(prefixes.continued, CONTINUED_DUE, due),
        needed=needed,
        sure=np.where(prefixes.continued, CONTINUED_SURE, HAND_SURE if task.body.is_hands else SURE),
        sustain=sustain,
        stroke=stroke,
        cycle_stroke=cycle_stroke,
        lead=0 * each,
        lag=0 * each,
        returns=_returns(task.body, examples) if task.body.is_hands else (),
    )


def _returns(body: Body, examples: list[list[Movement]]) -> tuple[tuple[int, int], ...]:
    """The pairs of labels whose strokes go opposite ways. Fingers that close and open are two gestures."""
    strokes = np.array([np.median([_fastest_motion(body, e) for e in mine], axis=0) for mine in examples])
    strokes /= np.linalg.norm(strokes, axis=1, keepdims=True) + 1e-9
    return tuple(
        (first, second) for first, second in np.argwhere(strokes @ strokes.T < OPPOSITE_COSINE).tolist()
    )


def _fastest_motion(body: Body, example: Movement) -> np.ndarray:
    """How each joint moves in the fastest stroke, flattened; 0 if a finger opens or closes in it."""
    before, after = body.places(example.poses)[[*_fastest(body, example)]]
    return (after - before).ravel() * (not example.held and bending(body, before, after) < OPENING)


def _fastest(body: Body, example: Movement) -> tuple[int, int]:
    """The first and last step of the first stroke that is nearly the fastest."""
    places = smoothed_places(example.poses, body.rate)
    speed = np.linalg.norm(np.diff(places, axis=0, append=places[-1:]), axis=2).mean(axis=1)
    peak = np.argmax(speed >= PEAK_SPEED_SHARE * speed.max())
    slow = np.flatnonzero(speed < STROKE_SPEED_SHARE * speed.max())
    return int(slow[slow < peak].max(initial=0)), int(slow[slow > peak].min(initial=len(speed) - 1))


def _examples(movements: Sequence[Movement], label: int) -> list[Movement]:
    """Some of a label's commonest kind of example, takes before all others."""
    mine = [movement for movement in movements if movement.label == label]
    mine = [movement for movement in mine if movement.annotation == "take"] or mine
    kinds = [(movement.annotation, movement.held) for movement in mine]
    commonest = max(dict.fromkeys(kinds), key=kinds.count)
    return [movement for movement, kind in zip(mine, kinds, strict=True) if kind == commonest][:EXAMPLES]


def _cycles(examples: list[Movement]) -> list[np.ndarray]:
    """The poses of a cycle of each example that has one, if most have."""
    cycles = [e.poses[e.cycle[0] : e.cycle[1] + 1] for e in examples if e.cycle and not e.held]
    return cycles if 2 * len(cycles) > len(examples) else []


def _timing(body: Body, examples: list[Movement]) -> tuple[float, float, float]:
    """The decoder's `due`, `needed` and `sustain`."""
    if examples[0].annotation == "instant":
        return INSTANT_DUE, NEEDED, 0
    if examples[0].held:
        return 0, NEEDED, HELD_SUSTAIN
    if examples[0].annotation == "span":
        return 0, NEEDED, SUSTAIN
    if _cycles(examples):
        return CYCLES_DUE, CYCLES_NEEDED, SUSTAIN
    if np.median([loop_area(body.path(take.poses)) for take in examples]):  # either way round begins alike
        return LATEST_DUE, NEEDED, 0
    far_point = np.median([take.phases[take.far_point] for take in examples])
    if body.is_hands:  # the preparation, in which the fingers open, may go further than the stroke
        far_point = max(far_point, np.median([take.phases[_fastest(body, take)[1]] for take in examples]))
    return float(np.clip(far_point, EARLIEST_DUE, LATEST_DUE)), NEEDED, 0


def _stroke_lengths(body: Body, examples: list[Movement], weights: np.ndarray) -> tuple[float, float]:
    """The usual longest stroke of an example, and that of its cycle."""
    if examples[0].held or examples[0].annotation == "instant":
        return 0, 0
    longest = float(np.median([measured(body, example.poses, weights)[0] for example in examples]))
    if longest < 2 * STILL:
        return 0, 0
    if cycles := _cycles(examples):
        return longest, float(
            np.median([measured(body, np.concatenate([poses, poses]), weights)[0] for poses in cycles])
        )
    goes_out_and_back = all(measured(body, example.poses, weights, longest)[1] == 1 for example in examples)
    return longest, longest * goes_out_and_back


def _path(examples: list[Movement], phases: int, rate: float) -> np.ndarray:
    """The usual share of the path that is covered in the middle of each phase.

    Cycles that the examples never leave are not over before their aftermath. A held pose passes `LEFT_CYCLES`
    only once its aftermath is likelier than not, since the read-out can hardly tell the two apart.
    """
    middles, unfinished = (np.arange(phases) + 0.5) / phases, LEFT_CYCLES - 0.05
    if examples[0].held:
        return np.full(phases, 2 * LEFT_CYCLES - 1)
    if examples[0].annotation == "instant":
        return middles
    path = np.mean([np.interp(middles, e.phases, path_covered(e.poses, rate)) for e in examples], axis=0)
    ends = [example.poses[-1] for example in examples if example.cycle]
    inside = [_is_within(end, cycle) for end, cycle in zip(ends, _cycles(examples), strict=False)]
    return path.clip(max=unfinished) if 2 * sum(inside) >= len(inside) > 0 else path


def _is_within(pose: np.ndarray, cycle: np.ndarray) -> bool:
    """Whether a pose is nearer to a cycle than that is wide."""
    width = 2 * np.linalg.norm((cycle - cycle.mean(axis=0))[:, :-1], axis=(1, 2)).max()
    return bool(np.linalg.norm((cycle - pose)[:, :-1], axis=(1, 2)).min() < width)
