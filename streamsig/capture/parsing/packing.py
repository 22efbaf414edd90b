"""Finding a skeleton in values that have no names, by trying each known one against a body's proportions."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import given_layout, numbered_layout
from streamsig.capture.parsing.picture_units import picture_unit
from streamsig.capture.parsing.raw import Rows, UnsettledError
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout, get_layout
from streamsig.pose.proportions import MAX_MISFIT, misfit
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
CLEARLY_WORSE = 1.3
"""The ratio of misfits from which one reading rules out another."""
_BODY, _HAND, _COCO = (LAYOUTS[name] for name in ("mediapipe33", "hand21", "coco17"))
HOLISTIC = get_layout(
    [*_BODY.joints, *(f"{side}_{joint}" for side in ("left", "right") for joint in _HAND.joints[1:])]
)
"""MediaPipe's body with the fingers of both hands."""
# The two orders of 15 joints belong to one data set each, and proportions hardly tell them from others.
GUESSABLE = tuple(layout for layout in LAYOUTS.values() if len(layout) not in (15, 42, 73))
# Longer lists of points that begin with a known layout: MediaPipe with its face, Halpe and COCO-WholeBody.
_BEGINS_WITH = {501: _BODY, 75: _BODY, 543: _BODY, 26: _COCO, 133: _COCO, 136: _COCO}
# Rows in which other values follow the points of a layout, which have 4 values each.
_ROW_BEGINS_WITH = {258: _BODY, 1662: _BODY, 100: _HAND}
_ENDS_WITH_HANDS = (
    {75 * size: size for size in (2, 3, 4)} | {543 * size: size for size in (2, 3, 4)} | {258: 3, 1662: 3}
)


@dataclass(frozen=True)
class Packing:
    """How a row of values holds a skeleton: its joints come first, with `size` values each."""

    layout: Layout
    size: int
    dims: int
    """The coordinates among a joint's values. One more value is its confidence."""
    hands: tuple[int, int] | None = None
    """Where the left and the right hand of MediaPipe Holistic begin."""

    def unpack(self, rows: Rows) -> Rows:
        count, values = len(self.layout), rows.points.reshape(len(rows.times), -1)
        joints = values[:, : count * self.size].reshape(-1, count, self.size)
        confidence = joints[..., self.dims] if self.size > self.dims else rows.confidence
        confidence = None if confidence is None else confidence[:, :count]
        points = np.where(
            joints[..., : self.dims].any(axis=(1, 2), keepdims=True), joints[..., : self.dims], np.nan
        )
        if self.hands is None:
            return replace(rows, layout=self.layout, points=points, confidence=confidence)
        fingers = []
        for start, wrist in zip(self.hands, ("left_wrist", "right_wrist"), strict=True):
            hand = _hand_at(start, values)[:, 1:, : self.dims]
            hand[..., 2:] += points[:, [_BODY.index(wrist)], 2:]  # a hand's depth counts from its wrist
            fingers.append(hand)
        if confidence is not None:
            confidence = np.pad(confidence, ((0, 0), (0, len(HOLISTIC) - count)), constant_values=np.nan)
        return replace(rows, layout=HOLISTIC, points=np.hstack([points, *fingers]), confidence=confidence)

    def misfit(self, sample: Rows) -> float:
        rows = self.unpack(sample)
        confidence = rows.confidence if rows.confidence is not None and rows.confidence.any() else None
        return misfit(rows.layout, trusted(rows.points, confidence, rows.layout))


def _hand_at(start: int, values: np.ndarray) -> np.ndarray:
    size = _ENDS_WITH_HANDS[values.shape[1]]
    hand = values[:, start : start + len(_HAND) * size].reshape(-1, len(_HAND), size)
    return np.where(hand.any(axis=(1, 2), keepdims=True), hand, np.nan)


def with_names(
    path: Path, blocks: Iterable[Rows], options: ReadOptions, *, or_as_is: bool = False
) -> Iterator[Rows]:
    """Rows whose `points` are (rows, points, values), or (rows, values, 1), with their skeleton.

    With `or_as_is`, rows that are no known skeleton keep the layout that they have.
    """
    sample, blocks = look_ahead(blocks)
    if sample is None or (or_as_is and options.layout in (None, "numbered") and not _likely(sample, options)):
        yield from blocks if sample else map(as_nobody, blocks)
    else:
        yield from map(find_packing(path, sample, options).unpack, blocks)


def as_nobody(rows: Rows) -> Rows:
    """For a file without a pose, in which no skeleton can be found."""
    return Rows(numbered_layout(1), rows.times, np.full((len(rows.times), 1, 2), np.nan))


def find_packing(path: Path, sample: Rows, options: ReadOptions) -> Packing:
    """The packing that `--layout` gives, unless the sample belies it; or else the only one that is sound."""
    likely = _likely(sample, options)
    packing = _given(path, sample, options, likely) if options.layout else likely
    if packing is None:
        raise _question(path, sample, options, "does not name them")
    if not options.layout:
        log.info("%s: reading the joints as %s, whose proportions they have.", path, packing.layout.name)
        packing = _with_hands(packing, sample)
    return _announced(path, packing, sample)


def named_packing(path: Path, sample: Rows, layout: Layout, has_depth: bool) -> Packing:
    """The packing of values whose joints the file names. `has_depth` rules out a confidence in z's place."""
    if not (packings := _packings(layout, sample)):
        raise StreamsigError(
            f"{path} names {len(layout)} joints, which its poses do not have. Save it again."
        )
    return _announced(
        path, replace(packings[0], dims=min(packings[0].size, 3)) if has_depth else packings[0], sample
    )


def _announced(path: Path, packing: Packing, sample: Rows) -> Packing:
    if (packing.size, packing.dims) == (3, 2):
        log.info("%s: reading each joint's three values as x, y and confidence.", path)
    if packing.hands is None and (rest := sample.points[0].size - len(packing.layout) * packing.size):
        log.info("%s: not reading the last %d values of each pose.", path, rest)
    return packing


def may_hold_skeleton(width: int) -> bool:
    """Whether a row of this many values could be the points of a known layout."""
    return bool(_layouts_for((width, 1)))


@lru_cache(maxsize=64)
def _layouts_for(shape: tuple[int, ...]) -> list[Layout]:
    return [layout for layout in GUESSABLE if _sizes(layout, shape)]


def _sizes(layout: Layout, shape: tuple[int, ...]) -> list[int]:
    """The numbers of values a joint with which a pose of this shape could hold the layout."""
    count, size = shape
    if size > 1:
        return [size] if count == len(layout) or _BEGINS_WITH.get(count) == layout else []
    if _ROW_BEGINS_WITH.get(count) == layout:
        return [4]
    return [size for size in (2, 3, 4) if not count % size and _sizes(layout, (count // size, size))]


def _packings(layout: Layout, sample: Rows) -> list[Packing]:
    return [
        Packing(layout, size, _dims(layout, size, sample)) for size in _sizes(layout, sample.points.shape[1:])
    ]


def _dims(layout: Layout, size: int, sample: Rows) -> int:
    """A third value from 0 to 1 is a confidence beside pixels. Otherwise the bones show what it is."""
    if size != 3 or sample.confidence is not None:
        return min(size, 3)
    flat, deep = Packing(layout, 3, 2), Packing(layout, 3, 3)
    points = sample.points.reshape(len(sample.times), -1, 3)[:, : len(layout)]
    third = points[..., 2][np.isfinite(points[..., 2])]
    if not (third.any() and third.min() >= 0 and third.max() <= 1.5):
        return 3
    if (np.abs(points[..., :2]) > 30).any():
        return 2
    gain = misfit(layout, trusted(flat.unpack(sample).points, None, layout)) / (deep.misfit(sample) or np.nan)
    is_depth = gain > 1.1 if picture_unit(points) == "fractions" else not gain < 1 / CLEARLY_WORSE
    return 3 if is_depth else 2


def least_misfit(sample: Rows) -> float:
    """That of the known packing which suits the sample best."""
    return min(_misfits(sample).values(), default=np.inf)


def _misfits(sample: Rows) -> dict[Packing, float]:
    layouts = _layouts_for(sample.points.shape[1:])
    misfits = {packing: packing.misfit(sample) for layout in layouts for packing in _packings(layout, sample)}
    return {packing: value for packing, value in misfits.items() if value >= 0}


def _likely(sample: Rows, options: ReadOptions) -> Packing | None:
    """The known packing that has a body's proportions, if every other is clearly worse."""
    if options.layout and options.layout.lower() not in LAYOUTS:
        return None
    misfits = _misfits(sample)
    ranked = sorted(misfits, key=misfits.__getitem__)
    best, second, *_ = [misfits[packing] for packing in ranked] + [np.inf] * 2
    return ranked[0] if best < MAX_MISFIT and second > CLEARLY_WORSE * best else None


def _given(path: Path, sample: Rows, options: ReadOptions, likely: Packing | None) -> Packing:
    count, size = sample.points.shape[1:]
    if options.layout == "numbered" and size == 1:
        if len(sizes := [size for size in (2, 3, 4) if not count % size]) != 1:
            raise UnsettledError(
                f"{path}: {count} values a pose do not show how many joints they are. Name the joints with "
                "--layout NAME,NAME,..., or save (frames, joints, 2 or 3)."
            )
        count //= sizes[0]
    layout = given_layout(path, options, count)
    if not (packings := _packings(layout, sample)):
        raise _question(path, sample, options, f"--layout {layout.name} has {len(layout)} joints")
    if likely and likely.layout != layout and layout in GUESSABLE:
        raise UnsettledError(
            f"{path}: read as {layout.name}, the bones are not a body's, and as {likely.layout.name} "
            f"they are. Give --layout {likely.layout.name}, or leave it out."
        )
    if not likely and layout.name != "custom" and packings[0].misfit(sample) > CLEARLY_WORSE * MAX_MISFIT:
        log.warning(
            "%s: read as %s, the bones are not a body's. If the joints are in another order, name them "
            "with --layout NAME,NAME,...",
            *(path, layout.name),
        )
    return packings[0]


def _with_hands(packing: Packing, sample: Rows) -> Packing:
    """Programs store the hands in either order, so each goes to the wrist that is nearer."""
    values = sample.points.reshape(len(sample.times), -1)
    if packing.layout != _BODY or not (size := _ENDS_WITH_HANDS.get(values.shape[1])):
        return packing
    starts = values.shape[1] - 2 * len(_HAND) * size, values.shape[1] - len(_HAND) * size
    hands = np.stack([_hand_at(start, values)[:, 0, :2] for start in starts], axis=1)
    wrists = packing.unpack(sample).points[:, [_BODY.index("left_wrist"), _BODY.index("right_wrist")], :2]
    straight, crossed = (np.nansum(np.abs(hands - pair)) for pair in (wrists, wrists[:, ::-1]))
    return replace(packing, hands=starts if straight <= crossed else starts[::-1])


def _question(path: Path, sample: Rows, options: ReadOptions, problem: str) -> UnsettledError:
    count, size = sample.points.shape[1:]
    fitting = [name for name, layout in LAYOUTS.items() if _sizes(layout, (count, size))]
    choices = [f"--layout {name}" for name in (*fitting, "NAME,NAME,...", *["numbered"] * (size > 1))]
    if fitting and not options.layout:
        problem += "; nor do its proportions show their order"
    also = "" if options.fps else " If the file has no times, give --fps too."
    content = f"{count} joints" if size > 1 else f"{count} values a pose"
    return UnsettledError(f"{path} has {content}, and {problem}. Give {' or '.join(choices)}.{also}")
