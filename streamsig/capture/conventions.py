"""Taking a file's coordinates to ours, and finding out what they are where the file does not say."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.orientation import find_doubt, is_body, is_hand, shoulder_line, upright_shares
from streamsig.capture.parsing.axes import parse_axes, to_our_axes, unmirror
from streamsig.capture.parsing.joint_names import KNOWN_JOINTS
from streamsig.capture.parsing.packing import HOLISTIC
from streamsig.capture.parsing.picture_units import PictureUnit, picture_unit
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.capture.parsing.take import Format, Rows, Take, UnsettledError
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.mapping import joint_map, missing_joints
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
OURS, IMAGE, SWAPPED = "x,y,z", "image", "-y,-x"
USUAL_ASPECT = 4 / 3
SOMETIMES = 0.1
"""The share of poses from which a posture counts as occurring."""
_MEDIAPIPE_JOINTS = {*HOLISTIC.joints, *LAYOUTS["hand21"].joints}


def in_our_axes(path: Path, take: Take, known: Format, options: ReadOptions) -> Iterator[Rows]:
    """The take's rows. A doubt about them is a warning; a strong one is an error if axes were assumed."""
    axes = options.axes or take.axes or known.axes
    if take.dataset != "own" and not (options.axes or options.aspect):
        yield from (_converted(rows, axes, 1.0, options.mirror) for rows in take.rows)
        return
    sample, blocks = look_ahead(take.rows)
    if sample is None:
        yield from blocks
        return
    sample, blocks = _without_padding(path, sample, blocks, axes)
    unit = _unit(sample)
    is_assumed = (take.has_open_axes or "axes" in known.leaves_open) and not options.axes
    may_be_raw = take.has_open_axes or unit is not None or _are_world_landmarks(sample)
    if is_assumed and may_be_raw and not take.axes and (is_body(sample) or is_hand(sample)):
        settles = take.has_open_axes and unit is not None
        longer, blocks = look_ahead(blocks, lambda more: settles or upright_shares(more)[0] >= SOMETIMES)
        axes = _axes_of(path, longer or sample, unit, take, options)
        is_assumed = axes == OURS
    aspect = _aspect(
        path, sample, unit, axes, options, is_ours=not take.has_open_axes and known.name == "csv"
    )
    blocks = (_converted(rows, axes, aspect, options.mirror) for rows in blocks)
    if is_body(sample):
        in_picture = unit is not None and parse_axes(axes)[1][1] < 0
        blocks = _checked(path, blocks, axes, in_picture, may_refuse=is_assumed)
    yield from blocks


def _converted(rows: Rows, axes: str, aspect: float = 1.0, mirror: bool = False) -> Rows:
    confidence = None if rows.confidence is None else rows.confidence.clip(-1e9, 1e9)  # fits float32
    points = to_our_axes(rows.points, axes)
    points[..., 1] /= aspect
    if mirror:
        points, confidence = unmirror(rows.layout, points, confidence)
    return replace(rows, points=points, confidence=confidence)


def _checked(
    path: Path, blocks: Iterable[Rows], axes: str, in_picture: bool, may_refuse: bool
) -> Iterator[Rows]:
    doubts = []

    def is_sound(sample: Rows) -> bool:
        doubts.append(find_doubt(sample, axes, in_picture))
        return (
            doubts[-1] is None
            and not np.isnan(trusted(sample.points, sample.confidence, sample.layout)).all()
        )

    _, blocks = look_ahead(blocks, is_sound)
    if doubts and (doubt := doubts[-1]):
        if doubt.is_strong and may_refuse:
            raise StreamsigError(f"{path}: {doubt.text} If the file is right as it is, give --axes {axes}.")
        log.warning("%s: %s", path, doubt.text)
    return blocks


def _without_padding(
    path: Path, sample: Rows, blocks: Iterator[Rows], axes: str
) -> tuple[Rows, Iterator[Rows]]:
    """Programs fill columns that they have no values for: z in 2D, and the visibility of a hand."""
    depth = sample.points[..., 2:][np.isfinite(sample.points[..., 2:])]
    is_flat = sample.points.shape[2] == 3 and parse_axes(axes)[0][2] == 2 and not depth.any()
    is_unrated = is_hand(sample) and sample.confidence is not None and not sample.confidence.any()
    if is_flat:
        log.info("%s: z is zero or empty, so the poses are read as 2D.", path)

    def stripped(rows: Rows) -> Rows:
        if is_flat and (np.abs(rows.points[..., 2]) > 0).any():
            raise StreamsigError(
                f"{path} has a z of zero at first, and depth later. Split it, or delete its z."
            )
        points = rows.points[..., :2] if is_flat else rows.points
        return replace(rows, points=points, confidence=None if is_unrated else rows.confidence)

    return (stripped(sample), map(stripped, blocks)) if is_flat or is_unrated else (sample, blocks)


def _is_mediapipe(sample: Rows) -> bool:
    """Only MediaPipe puts a depth beside a picture's x and y. It is negative in front of the hips."""
    if sample.points.shape[2] == 2:
        return sample.layout.name in ("mediapipe33", "hand21") or sample.layout == HOLISTIC
    known = KNOWN_JOINTS.intersection(sample.layout.joints)
    return bool(known) and known <= _MEDIAPIPE_JOINTS and bool((sample.points[..., 2] < 0).any())


def _are_world_landmarks(sample: Rows) -> bool:
    """MediaPipe centres them between the hips. What we record has ids, and is in our axes already."""
    if sample.ids is not None or not _is_mediapipe(sample) or missing_joints(sample.layout, ["pelvis"]):
        return False
    pelvis = joint_map(sample.layout, ("pelvis",))(sample.points)[..., :2]
    return bool(np.nanmax(np.abs(pelvis), initial=0) < 0.05 * np.nanmax(np.abs(sample.points)))


def _unit(sample: Rows) -> PictureUnit | None:
    if sample.points.shape[2] == 3 and not _is_mediapipe(sample):
        return None
    return picture_unit(trusted(sample.points, None, sample.layout))


def _axes_of(path: Path, sample: Rows, unit: PictureUnit | None, take: Take, options: ReadOptions) -> str:
    """The axes of a body or hand, if only one choice is sound."""
    upright, inverted = (share >= SOMETIMES for share in upright_shares(sample))
    choices = {IMAGE: "if y points down, as in a picture", OURS: "if y points up"}
    if unit and is_body(sample) and sample.points.shape[2] == 2 and _may_be_swapped(sample, unit, take):
        choices[SWAPPED] = "if the values are y, x, as MoveNet's and PoseNet's are"
    if not take.has_open_axes:
        axes = OURS if upright or (is_hand(sample) and not inverted) else None
    elif unit:
        is_tracked = unit == "fractions" or sample.confidence is not None
        if upright and not inverted and is_body(sample):
            axes = None if is_tracked else OURS
        else:
            axes = None if SWAPPED in choices else IMAGE
    elif inverted and not upright:
        axes = None if is_body(sample) and find_doubt(_converted(sample, IMAGE), IMAGE, False) else IMAGE
    elif sample.layout.name.startswith("kinect") or (is_hand(sample) and options.layout):
        axes = OURS
    else:
        axes = OURS if upright and not inverted and is_body(sample) else None
    if axes is None:
        choices |= {"z-up": "if z points up"} if sample.points.shape[2] == 3 and not unit else {}
        offers = "; ".join(f"--axes {name} {case}" for name, case in choices.items())
        also = " If the rows are frames, give --fps too." if take.is_counted and not options.fps else ""
        raise UnsettledError(f"{path}: the poses do not show which way is up. Give {offers}.{also}")
    if axes == IMAGE:
        log.info("%s: reading y as pointing down, as in a picture. If it does not, give --axes x,y,z.", path)
    return axes


def _may_be_swapped(sample: Rows, unit: PictureUnit, take: Take) -> bool:
    """Whether the body would be upright or level if the file held y before x. MoveNet's values may always."""
    like_movenet = (
        take.has_open_axes
        and sample.layout.name == "coco17"
        and unit == "fractions"
        and sample.confidence is not None
    )
    shoulders = shoulder_line(sample)
    swapped_upright, swapped_inverted = upright_shares(_converted(sample, SWAPPED))
    stands = swapped_upright > 0.5 and upright_shares(_converted(sample, IMAGE))[0] < SOMETIMES
    return stands or (swapped_inverted < 0.5 and (shoulders == "y" or (like_movenet and shoulders is None)))


def _aspect(
    path: Path, sample: Rows, unit: PictureUnit | None, axes: str, options: ReadOptions, is_ours: bool
) -> float:
    """What y is divided by, so that fractions of a picture's height become fractions of its width."""
    if options.aspect is not None:
        points = trusted(sample.points, None, sample.layout)[..., :2]
        if picture_unit(points * np.sign(np.nansum(points, axis=(0, 1)))) != "fractions":
            raise UnsettledError(
                f"{path}: --aspect is for fractions of a picture, and these are not. Leave it out."
            )
        return options.aspect
    if unit != "fractions" or parse_axes(axes)[1][1] > 0:
        return 1.0
    is_webcam = _is_mediapipe(sample) and not is_ours
    shape = "4:3" if is_webcam else "square"
    log.info("%s: taking the picture to be %s. If it was not, give --aspect, such as 16:9.", path, shape)
    return USUAL_ASPECT if is_webcam else 1.0
