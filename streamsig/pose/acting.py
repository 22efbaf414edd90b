"""Which part of a person acts in a clip, and that part on its own."""

from dataclasses import replace

import numpy as np

from streamsig.pose.layouts import LAYOUTS, Layout, get_layout
from streamsig.pose.mapping import missing_joints
from streamsig.pose.parts import FINGERS, HAND_TRAVEL, Part, hands_in_view
from streamsig.pose.proportions import radius
from streamsig.pose.recording import Recording
from streamsig.pose.trust import ignoring_unseen

SELDOM_SEEN = 0.5
"""A hand does not act if it is in view for less than this share of the time that the other is."""
LOWER = 3.0
"""A hand does not act if it stays this many hand radii below the other."""
STILLER, MOVING = 0.4, 0.15
"""A hand does not act if it has under `STILLER` of the other's motion, and that is over `MOVING` radii."""
BODY_MOVES = 0.5
"""Shoulder widths. The body acts if its trunk or a leg moves this far."""
RAISED = 0.5
"""An upper arm is raised if the cosine of its angle from hanging is less than this."""
_TRUNK_AND_LEGS = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "hip", "knee")]


def acting_part(clip: Recording) -> Part:
    """The hands, if fingers are in view and the rest of the body adds nothing; else the body."""
    clip = clip.main_person()
    sides = acting_hands(clip)
    if not clip.layout.is_only_hands and (not sides or _body_acts(clip, sides)):
        return "body"
    return "hands" if len(sides) > 1 else "hand"


def acting_hands(clip: Recording) -> tuple[str, ...]:
    """The prefixes of the hands that act in a clip of one person."""
    hands = {side: one_hand(clip, side).points[:, 0] for side in clip.layout.hands}
    seen = {side: points[hands_in_view(points)] for side, points in hands.items()}
    most = max(map(len, seen.values()), default=0)
    seen = {side: points for side, points in seen.items() if len(points) > SELDOM_SEEN * most}
    if len(seen) < 2:
        return tuple(seen)
    with ignoring_unseen():
        size = np.mean([np.median(radius(points)) for points in seen.values()])
        heights, motions = np.array([_height_and_motion(points / size) for points in seen.values()]).T
    if np.ptp(heights) > LOWER:
        return ([*seen][heights.argmax()],)
    if motions.max() > MOVING and motions.min() < STILLER * motions.max():
        return ([*seen][motions.argmax()],)
    return tuple(seen)


def one_hand(recording: Recording, side: str) -> Recording:
    """The hand with this prefix, with joints named without it. It is wholly missing while out of view."""
    joints = [joint for joint in LAYOUTS["hand21"].joints if side + joint in recording.layout.joints]
    joints = joints if side else list(recording.layout.joints)
    hand = _while_in_view(recording, [side + joint for joint in joints])
    return replace(hand, layout=get_layout(joints))


def both_hands(recording: Recording) -> Recording:
    """The two hands alone. They are wholly missing while either is out of view."""
    return _while_in_view(recording, [j for j in LAYOUTS["hands42"].joints if j in recording.layout.joints])


def part_alone(clip: Recording, part: Part) -> Recording:
    """The whole of a clip for the body; else both hands, or the one that acts."""
    return clip if part == "body" else both_hands(clip) if part == "hands" else _acting_hand(clip)


def _acting_hand(clip: Recording) -> Recording:
    """The hand that acts, of the person who moves most."""
    clip = clip.main_person()
    return one_hand(clip, (acting_hands(clip) or clip.layout.hands)[-1])


def hand_radius(hands: Recording) -> float:
    """The usual radius of one hand, in a recording of one person's hand or hands alone."""
    of_one = [joint.startswith(hands.layout.hands[0]) for joint in hands.layout.joints]
    with ignoring_unseen():
        return float(np.nanmedian(radius(hands.points[:, 0, of_one])))


def extensions(layout: Layout, joints: np.ndarray) -> np.ndarray:
    """(..., points, dims) -> (..., fingers): about 1.9 for a straight finger, and 0.8 in a fist.

    It is how many times as far from the wrist as its knuckle the fingertip is.
    """
    chains = [
        [layout.index(name) for name in names]
        for side in layout.hands
        for finger in FINGERS
        if {*(names := [f"{side}wrist", f"{side}{finger}_mcp", f"{side}{finger}_tip"])} <= {*layout.joints}
    ]
    wrists, knuckles, tips = (joints[..., rows, :] for rows in np.array(chains, int).reshape(-1, 3).T)
    return np.linalg.norm(tips - wrists, axis=-1) / (np.linalg.norm(knuckles - wrists, axis=-1) + 1e-6)


def _while_in_view(recording: Recording, joints: list[str]) -> Recording:
    part = recording.with_joints(get_layout(joints), recording.dims)
    part.points[~hands_in_view(part.points)] = np.nan
    return part


def _height_and_motion(points: np.ndarray) -> tuple[float, float]:
    """How high a hand of (frames, joints, dims) gets, and how much its shape and its place vary."""
    centres = np.nanmean(points, axis=1, keepdims=True)
    shape = np.nanmean(np.nanvar(points - centres, axis=0).sum(axis=1))
    return np.quantile(centres[:, 0, 1], 0.75), np.sqrt(shape + centres.var(axis=0).sum() / HAND_TRAVEL**2)


def _body_acts(clip: Recording, sides: tuple[str, ...]) -> bool:
    """Whether the hands are seldom seen, the trunk or a leg moves, or an arm is raised without a sign."""
    hands = [one_hand(clip, side) for side in sides]
    if max(hands_in_view(hand.points).mean() for hand in hands) < SELDOM_SEEN / 2:
        return True

    def places(*joints: str) -> np.ndarray:
        """(frames, joints, 2): depth from a picture is too unsteady."""
        if missing_joints(clip.layout, joints):
            return np.full((len(clip.times), len(joints), 2), np.nan)
        return clip.with_joints(get_layout(joints), 2).points[:, 0]

    with ignoring_unseen():
        shoulders, elbows = places("left_shoulder", "right_shoulder"), places("left_elbow", "right_elbow")
        width = np.nanmedian(np.linalg.norm(shoulders[:, 0] - shoulders[:, 1], axis=1))
        trunk = np.concatenate([places(joint) for joint in _TRUNK_AND_LEGS], axis=1)
        moves = np.linalg.norm(np.ptp(np.nanquantile(trunk, [0.05, 0.95], axis=0), axis=0), axis=1)
        arms = shoulders - elbows
        hanging = np.nanquantile(arms[..., 1] / np.linalg.norm(arms, axis=2), 0.1, axis=0)
        is_sign = any(map(_makes_a_sign, hands))
    return bool((moves > BODY_MOVES * width).any() or ((hanging < RAISED).any() and not is_sign))


def _makes_a_sign(hand: Recording) -> bool:
    """Whether for a quarter of the time some digits are straight while others are curled."""
    fingers = [f"{finger}_{joint}" for joint in ("mcp", "tip") for finger in FINGERS]
    needed = ["wrist", "thumb_tip", "middle_finger_pip", *fingers]
    if missing_joints(hand.layout, needed):
        return False
    layout = get_layout(needed)
    points = hand.with_joints(layout, hand.dims).points[:, 0]
    palm = np.linalg.norm(points[:, layout.index("middle_finger_mcp")] - points[:, 0], axis=1)
    thumb = np.linalg.norm(points[:, 1] - points[:, 2], axis=1) / palm
    extended = extensions(layout, points)
    straight = (extended > 1.6).any(axis=1) | (thumb > 0.7)
    curled = (extended < 1.2).any(axis=1)
    return bool((straight & curled).sum() > hands_in_view(points).sum() / 4)
