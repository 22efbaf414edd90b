"""Taking a file's coordinates to ours, and finding out what they are where the file does not say."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from streamsig.capture.handedness import look_swapped
from streamsig.capture.options import ReadOptions
from streamsig.capture.orientation import (
    LEVEL,
    SLOPING,
    SOMETIMES,
    Doubt,
    find_doubt,
    is_body,
    is_hand,
    lying_doubt,
    posture,
    shoulder_line,
)
from streamsig.capture.parsing.axes import parse_axes, reversed_axes, to_our_axes, unmirror
from streamsig.capture.parsing.joint_names import KNOWN_JOINTS
from streamsig.capture.parsing.picture_units import PictureUnit, picture_unit
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, UnsettledError
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.mapping import joint_map, missing_joints
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
OURS, IMAGE, SWAPPED = "x,y,z", "image", "-y,-x"
USUAL_ASPECT = 4 / 3
HANDS_TO_JUDGE = 64
_MEDIAPIPE_JOINTS = {*LAYOUTS["mediapipe73"].joints, *LAYOUTS["hand21"].joints}


def in_our_axes(path: Path, raw: RawRecording, known: Format, options: ReadOptions) -> Iterator[Rows]:
    """A recording's rows. A doubt about them is a warning; a strong one is an error if axes were assumed."""
    axes = options.axes or raw.axes or known.axes
    if raw.dataset != "own" and not (options.axes or options.aspect):
        yield from (_converted(rows, axes, 1.0, options.mirror) for rows in raw.rows)
        return
    sample, blocks = look_ahead(raw.rows)
    if sample is None:
        yield from blocks
        return
    sample, blocks = _without_padding(path, sample, blocks, axes)
    unit = _unit(sample)
    is_assumed = (raw.has_open_axes or "axes" in known.leaves_open) and not options.axes
    is_open = is_assumed and not raw.axes and (raw.has_open_axes or unit is not None)
    if is_open and (is_body(sample) or is_hand(sample)):
        settles = raw.has_open_axes and unit is not None
        longer, blocks = look_ahead(blocks, lambda more: settles or posture(more).upright >= SOMETIMES)
        axes = _axes_of(path, longer or sample, unit, raw, options)
        is_assumed = axes == OURS
    is_ours = not raw.has_open_axes and known.name in ("csv", "numpy")
    aspect = _aspect(path, sample, unit, axes, options, is_ours)
    if is_hand(sample):
        blocks = _with_true_sides(path, blocks, axes, may_swap=raw.has_open_axes and unit is not None)
    blocks = (_converted(rows, axes, aspect, options.mirror) for rows in blocks)
    if is_body(sample):
        doubt_about = partial(_doubt, raw=raw, axes=axes, unit=unit, is_assumed=is_assumed and not raw.axes)
        blocks = _checked(path, blocks, axes, doubt_about, may_refuse=is_assumed)
    yield from blocks


def _with_true_sides(path: Path, blocks: Iterator[Rows], axes: str, may_swap: bool) -> Iterator[Rows]:
    """Programs store two hands in either order, and MediaPipe's older API names them as in a mirror."""
    sample, blocks = look_ahead(blocks, lambda more: len(more.times) >= HANDS_TO_JUDGE)
    if sample is None or not look_swapped(_converted(sample, axes)):
        return blocks
    if may_swap:
        log.info("%s: swapping the hands, as they look. If the picture was mirrored, give --mirror.", path)
        return map(_with_sides_swapped, blocks)
    log.warning(
        "%s: the left hand looks like a right one, or the right like a left one. If x is reversed, give "
        "--axes %s; if z is, --axes %s.",
        *(path, reversed_axes(axes, "x"), reversed_axes(axes, "z")),
    )
    return blocks


def _with_sides_swapped(rows: Rows) -> Rows:
    order = list(rows.layout.mirrored)
    confidence = None if rows.confidence is None else rows.confidence[:, order]
    return replace(rows, points=rows.points[:, order], confidence=confidence)


def _doubt(
    sample: Rows, raw: RawRecording, axes: str, unit: PictureUnit | None, is_assumed: bool
) -> Doubt | None:
    """The strongest. A recording with ids may be one of ours, so lying down must not have it refused."""
    doubts = [find_doubt(sample, axes, in_picture=unit is not None and parse_axes(axes)[1][1] < 0)]
    if is_assumed:
        is_recorded = sample.ids is not None and not raw.is_counted
        usual = SLOPING if unit else LEVEL if not is_recorded and _are_world_landmarks(sample) else -LEVEL
        doubts.append(lying_doubt(sample, axes, usual, may_be_strong=not is_recorded))
    return max(filter(None, doubts), key=lambda doubt: doubt.is_strong, default=None)


def _converted(rows: Rows, axes: str, aspect: float = 1.0, mirror: bool = False) -> Rows:
    if (axes, aspect, mirror) == (OURS, 1, False) and rows.confidence is None:
        return rows
    confidence = None if rows.confidence is None else rows.confidence.clip(-1e9, 1e9)  # fits float32
    points = to_our_axes(rows.points, axes)
    points[..., 1] /= aspect
    if mirror:
        points, confidence = unmirror(rows.layout, points, confidence)
    return replace(rows, points=points, confidence=confidence)


def _checked(
    path: Path,
    blocks: Iterable[Rows],
    axes: str,
    doubt_about: Callable[[Rows], Doubt | None],
    may_refuse: bool,
) -> Iterator[Rows]:
    doubts = []

    def is_sound(sample: Rows) -> bool:
        doubts.append(doubt_about(sample))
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
        return sample.layout.name in ("mediapipe33", "mediapipe73", "hand21", "hands42")
    if is_hand(sample) and _has_deep_wrists(sample):
        return False
    known = KNOWN_JOINTS.intersection(sample.layout.joints)
    return bool(known) and known <= _MEDIAPIPE_JOINTS and bool((sample.points[..., 2] < 0).any())


def _has_deep_wrists(sample: Rows) -> bool:
    """MediaPipe counts a hand's depth from its wrist, and a depth sensor from itself."""
    wrists = [index for index, joint in enumerate(sample.layout.joints) if joint.endswith("wrist")]
    depths = np.abs(np.nan_to_num(sample.points[..., 2]))
    return bool(depths[:, wrists].max(initial=0) > 0.1 * depths.max())


def _are_world_landmarks(sample: Rows) -> bool:
    """MediaPipe centres them between the hips, with y down."""
    if not _is_mediapipe(sample) or missing_joints(sample.layout, ["pelvis"]):
        return False
    pelvis = joint_map(sample.layout, ("pelvis",))(sample.points)[..., :2]
    return bool(np.nanmax(np.abs(pelvis), initial=0) < 0.05 * np.nanmax(np.abs(sample.points)))


def _unit(sample: Rows) -> PictureUnit | None:
    if sample.points.shape[2] == 3 and not _is_mediapipe(sample):
        return None
    return picture_unit(trusted(sample.points, None, sample.layout))


def _axes_of(
    path: Path, sample: Rows, unit: PictureUnit | None, raw: RawRecording, options: ReadOptions
) -> str:
    """The axes of a body or hand, if only one choice is sound."""
    choices = {IMAGE: "if y points down, as in a picture", OURS: "if y points up"}
    if not raw.has_open_axes:
        axes = OURS if _stands_in_picture(sample) else None
    elif unit:
        axes = _axes_in_picture(sample, unit)
    else:
        axes = _axes_in_space(sample, options) or (OURS if raw.may_be_ours else None)
    if axes != OURS and unit and _may_be_swapped(sample, unit, raw):
        axes, choices[SWAPPED] = None, "if the values are y, x, as MoveNet's and PoseNet's are"
    if axes is None:
        choices |= {"z-up": "if z points up"} if sample.points.shape[2] == 3 and not unit else {}
        offers = "; ".join(f"--axes {name} {case}" for name, case in choices.items())
        also = " If the rows are frames, give --fps too." if raw.is_counted and not options.fps else ""
        raise UnsettledError(f"{path}: the poses do not show which way is up. Give {offers}.{also}")
    if axes == IMAGE:
        log.info("%s: reading y as pointing down, as in a picture. If it does not, give --axes x,y,z.", path)
    return axes


def _stands_in_picture(sample: Rows) -> bool:
    """For our own formats, in which coordinates like a picture's may have been left unconverted."""
    seen = posture(sample)
    return seen.upright >= SOMETIMES or (
        seen.length > LEVEL if is_body(sample) else seen.inverted < SOMETIMES
    )


def _axes_in_picture(sample: Rows, unit: PictureUnit) -> str | None:
    """Positive coordinates are a picture's, unless a body would then have its feet in the air."""
    seen = posture(sample)
    if is_body(sample) and seen.inverted < SOMETIMES <= seen.upright:
        return OURS if seen.arms_hang or (unit == "pixels" and sample.confidence is None) else None
    return None if is_body(sample) and seen.length > LEVEL else IMAGE


def _axes_in_space(sample: Rows, options: ReadOptions) -> str | None:
    """For coordinates that are not a picture's."""
    seen = posture(sample)
    if is_body(sample) and (
        seen.upright >= max(SOMETIMES, 2 * seen.inverted) or min(seen.trunk, seen.length) > SLOPING
    ):
        return OURS
    if _unit(turned := _converted(sample, IMAGE)):  # a picture's coordinates that were converted already
        return OURS
    is_inverted = seen.upright < SOMETIMES <= seen.inverted
    if not is_body(sample):
        if options.layout:
            return None if is_inverted else OURS
        return IMAGE if is_inverted else None
    if is_inverted and (doubt := find_doubt(sample, OURS)) and doubt.is_strong:
        return None if find_doubt(turned, IMAGE) else IMAGE
    return OURS if sample.layout.name.startswith("kinect") else None


def _may_be_swapped(sample: Rows, unit: PictureUnit, raw: RawRecording) -> bool:
    """Whether the body would be upright or level if the file held y before x. MoveNet's values may always."""
    if not is_body(sample) or sample.points.shape[2] == 3:
        return False
    like_movenet = (
        raw.has_open_axes
        and sample.layout.name == "coco17"
        and unit == "fractions"
        and sample.confidence is not None
    )
    shoulders = shoulder_line(sample)
    swapped = posture(_converted(sample, SWAPPED))
    stands = swapped.upright > 0.5 and posture(_converted(sample, IMAGE)).upright < SOMETIMES
    return stands or (swapped.inverted < 0.5 and (shoulders == "y" or (like_movenet and shoulders is None)))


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
