"""Learning a body from recordings: its joints, bones, rest pose, origin and facing."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from streamsig.errors import StreamsigError
from streamsig.pose.body import Body
from streamsig.pose.layouts import LAYOUTS, Layout, get_layout
from streamsig.pose.mapping import missing_joints
from streamsig.pose.parts import Part
from streamsig.pose.proportions import radius
from streamsig.pose.recording import Recording, thinned
from streamsig.pose.trust import ignoring_unseen
from streamsig.training.config import BodySettings

log = logging.getLogger("streamsig")

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
CORE_JOINTS = ("head", *(f"{side}_{joint}" for joint in _LIMBS for side in ("left", "right")))
"""What every built-in body layout has or can derive, so that a model made on one runs on all."""
_ARM_SHARES = (0.7, 0.65, 0.2)
_HANDS = ("left_hand", "right_hand")
_KNOWN_JOINTS = {joint for layout in LAYOUTS.values() for joint in layout.joints}
_PALM = ("wrist", "palm", "finger_mcp", "pinky_mcp")
_TORSO = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")
MIN_SHARE_IN_VIEW = 0.4
OFTEN_HIDDEN = 0.02
SAMPLED_RECORDINGS = 400
SAMPLED_FRAMES = 4000


def choose_joints(recordings: Sequence[Recording], settings: BodySettings) -> Layout:
    """The joints to train on. One that some recordings lack counts as out of view in those."""
    layouts = [layout for layout, _ in Counter(recording.layout for recording in recordings).most_common()]
    if not isinstance(settings.joints, str):
        for layout in layouts:
            if missing := missing_joints(layout, settings.joints):
                raise StreamsigError(f"The config names {', '.join(missing)}, which {layout.name} lacks.")
        return get_layout(settings.joints)

    offered = layouts[0].joints
    if settings.joints == "auto" and not any(missing_joints(layout, _TORSO[:2]) for layout in layouts):
        hands = _HANDS if {*_HANDS} <= {*offered} or "left_index" in offered else ()
        offered = (*CORE_JOINTS, *hands, *(joint for joint in offered if joint not in _KNOWN_JOINTS))
    joints = [joint for joint in offered if not all(missing_joints(layout, [joint]) for layout in layouts)]
    if any(len(joints) - len(missing_joints(layout, joints)) < 2 for layout in layouts):
        examples = [next(r.name for r in recordings if r.layout == layout) for layout in layouts[:3]]
        raise StreamsigError(
            f"Training needs two joints that all recordings have; look at {', '.join(examples)}. "
            "Record more joints, and train different skeletons separately."
        )
    return get_layout(joints)


def joints_in_view(clips: Sequence[Recording], targets: np.ndarray) -> Layout:
    """The joints that the takes of at least one label really show."""
    shares = np.array([(~np.isnan(clip.points[..., 0])).any(axis=1).mean(axis=0) for clip in clips])
    best = np.max([shares[targets == label].mean(axis=0) for label in np.unique(targets)], axis=0)
    joints = np.array(clips[0].layout.joints)
    if (best >= MIN_SHARE_IN_VIEW).sum() < 2:
        raise StreamsigError("Hardly any joint is in view. Step back from the camera and record again.")
    if (hidden := joints[best < MIN_SHARE_IN_VIEW]).size:
        log.info("Not used, because they were out of view: %s.", ", ".join(hidden))
    return get_layout(joints[best >= MIN_SHARE_IN_VIEW].tolist())


def learn_body(
    recordings: Sequence[Recording], settings: BodySettings, trained_layout: str, part: Part = "body"
) -> Body:
    """The body that these recordings show. They share a layout, axes and the number of people."""
    layout, people = recordings[0].layout, recordings[0].points.shape[1]
    with ignoring_unseen():
        frames = _sample(recordings, part)
        persons = frames.reshape(-1, len(layout), frames.shape[-1])
        bones = np.array(layout.bones) if part == "hands" else _bones(layout, persons)
        lengths = np.nanmean(
            np.linalg.norm(persons[:, bones[:, 0]] - persons[:, bones[:, 1]], axis=2), axis=0
        )
        if not (lengths > 1e-6).any():
            raise StreamsigError("The joints of these recordings all lie in one place.")
        bones, lengths = bones[lengths > 1e-6], lengths[lengths > 1e-6]
        anchors = _anchors(layout, persons) if part == "body" else _palms(layout)
        across = (
            _across(layout, anchors) if people == 1 else np.stack([anchors, anchors + len(layout)], axis=1)
        )
        if settings.face_front == "never" or frames.shape[-1] == 2 or part != "body":
            across = across[:0]
        offsets = np.arange(people) * len(layout)
        anchors = np.concatenate([anchors + offset for offset in offsets])
        rest = _rest(frames.reshape(len(frames), people * len(layout), -1), anchors, across)
        # An arm that is out of view is most likely down, not where it is when it can be seen.
        in_view = ~np.isnan(persons).all(axis=(1, 2))
        often_hidden = np.isnan(persons[in_view, :, :1]).mean(axis=0) > OFTEN_HIDDEN
        rest = np.where(np.tile(often_hidden, (people, 1)), with_arms_down(layout, rest), rest)
    return Body(
        trained_layout=trained_layout,
        joints=layout.joints,
        dims=frames.shape[-1],
        people=people,
        rate=settings.rate,
        rest=rest.astype(np.float32),
        bones=np.concatenate([bones + offset for offset in offsets]),
        lengths=np.tile(lengths, people).astype(np.float32),
        anchors=anchors,
        across=across,
        part=part,
    )


def _sample(recordings: Sequence[Recording], part: Part) -> np.ndarray:
    """(frames, people, joints, dims), each recording in units of its own body radius."""
    chosen = thinned(recordings, SAMPLED_RECORDINGS)
    samples = []
    for recording in chosen:
        rows = np.linspace(0, len(recording.times) - 1, SAMPLED_FRAMES // len(chosen)).round().astype(int)
        points = recording.points[rows].astype(float)
        measured = points[:, :, : points.shape[2] // 2] if part == "hands" else points
        if (size := np.nanmedian(radius(measured))) > 0:
            samples.append(points / size)
    if not samples:
        raise StreamsigError("The joints of these recordings all lie in one place.")
    return np.concatenate(samples)


def _bones(layout: Layout, persons: np.ndarray) -> np.ndarray:
    """Anatomy's bones, and whatever keeps its distance best to join the rest of the joints to them."""
    known = np.zeros((len(layout), len(layout)), bool)
    for a, b in layout.bones:
        known[a, b] = True
    if connected_components(known, directed=False)[0] > 1:
        budget = min(max(400 * known.size, 400_000), 4_000_000)  # distances: of 400 frames, if they fit
        few = persons[:: max(1, len(persons) * known.size // budget)]
        distances = np.linalg.norm(few[:, :, None] - few[:, None], axis=3)
        cost = (
            np.nan_to_num(np.nanstd(distances, axis=0) + 0.1 * np.nanmean(distances, axis=0), nan=1e3) + 1e-3
        )
        tree = minimum_spanning_tree(np.where(known | known.T, 1e-6, cost)).toarray()
        known |= (tree > 1e-6) & ~known.T
    return np.argwhere(known)


def _anchors(layout: Layout, persons: np.ndarray) -> np.ndarray:
    """The torso, or else the third of the joints that move least against the others, with their twins."""
    if torso := [layout.index(joint) for joint in _TORSO if joint in layout.joints]:
        return np.array(torso)
    movement = np.nanvar(persons - np.nanmedian(persons, axis=1, keepdims=True), axis=0).sum(axis=1)
    calmest = np.argsort(movement)[: max(1, len(layout) // 3)]
    return np.union1d(calmest, np.array(layout.mirrored)[calmest])


def _palms(layout: Layout) -> np.ndarray:
    palms = np.flatnonzero([joint.endswith(_PALM) for joint in layout.joints])
    return palms if len(palms) else np.arange(len(layout))


def _across(layout: Layout, anchors: np.ndarray) -> np.ndarray:
    lefts = [joint for joint in anchors if layout.is_sided[joint] and "left" in layout.joints[joint].lower()]
    return np.array([(joint, layout.mirrored[joint]) for joint in lefts], dtype=np.int64).reshape(-1, 2)


def _rest(frames: np.ndarray, anchors: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The median of (frames, points, dims), centred and turned to face front."""
    poses = frames - np.nanmean(frames[:, anchors], axis=1, keepdims=True)
    if len(across):
        side = np.nansum(poses[:, across[:, 1]] - poses[:, across[:, 0]], axis=1)
        poses = turned(poses, -np.arctan2(side[:, 2], side[:, 0])[:, None])
    return np.nan_to_num(np.nanmedian(poses, axis=0))


def with_arms_down(layout: Layout, pose: np.ndarray) -> np.ndarray:
    """(people * joints, dims), with every human arm hanging from its shoulder."""
    people = pose.reshape(-1, len(layout), pose.shape[1])
    result = people.copy()
    for side in ("left", "right"):
        names = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist", "hand")]
        arm = [layout.index(name) for name in names if name in layout.joints]
        for (above, joint), usual in zip(pairwise(arm), _ARM_SHARES, strict=False):
            # The median of poses may be much shorter than the bone, so shoulders set a least length.
            width = np.linalg.norm(people[:, arm[0]] - people[:, layout.mirrored[arm[0]]], axis=1)
            length = np.maximum(np.linalg.norm(people[:, joint] - people[:, above], axis=1), usual * width)
            result[:, joint] = result[:, above]
            result[:, joint, 1] -= length
    return result.reshape(pose.shape)


def turned(points: np.ndarray, angle: float | np.ndarray, axes: tuple[int, int] = (0, 2)) -> np.ndarray:
    """(..., dims) rotated from the first of two axes towards the second."""
    a, b = points[..., axes[0]], points[..., axes[1]]
    result = points.copy()
    result[..., axes[0]] = np.cos(angle) * a - np.sin(angle) * b
    result[..., axes[1]] = np.sin(angle) * a + np.cos(angle) * b
    return result
