"""Finding a skeleton in values that have no names, by trying each known one against a body's proportions."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.fingers import WRISTS, with_fingers
from streamsig.capture.parsing.joint_names import given_layout, numbered_layout
from streamsig.capture.parsing.picture_units import picture_unit
from streamsig.capture.parsing.raw import Rows, UnsettledError
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout
from streamsig.pose.proportions import MAX_MISFIT, misfit
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
CLEARLY_WORSE = 1.3
"""The ratio of misfits from which one reading rules out another."""
_BODY, _HAND, _HANDS, _COCO = (LAYOUTS[name] for name in ("mediapipe33", "hand21", "hands42", "coco17"))
# The two orders of 15 joints belong to one data set each, and proportions hardly tell them from others.
GUESSABLE = tuple(layout for layout in LAYOUTS.values() if len(layout) != 15)
# Longer lists of points that begin with a known layout and end with both hands: MediaPipe Holistic, OpenPose,
# COCO-WholeBody and Halpe.
_WITH_HANDS = {75: _BODY, 543: _BODY, 67: LAYOUTS["body25"], 133: _COCO, 136: _COCO}
_BEGINS_WITH = _WITH_HANDS | {501: _BODY, 26: _COCO}
# Rows in which other values follow the points of a layout, which have 4 values each.
_ROW_BEGINS_WITH = {258: _BODY, 1662: _BODY, 100: _HAND}
# The length of a row that ends with both hands, and the values of each of their joints.
_HAND_VALUES = {count * size: size for count in _WITH_HANDS for size in (2, 3, 4)} | {258: 3, 1662: 3}


@dataclass(frozen=True)
class Packing:
    """How a row of values holds a skeleton: its joints come first, with `size` values each."""

    layout: Layout
    size: int
    dims: int
    """The coordinates among a joint's values. One more value is its confidence."""
    hands: tuple[int, int] | None = None
    """Which of the two hands at the row's end is the left one, and which the right."""

    def unpack(self, rows: Rows) -> Rows:
        count, values = len(self.layout), rows.points.reshape(len(rows.times), -1)
        joints = values[:, : count * self.size].reshape(-1, count, self.size)
        confidence = joints[..., self.dims] if self.size > self.dims else rows.confidence
        confidence = None if confidence is None else confidence[:, :count]
        points = np.where(
            joints[..., : self.dims].any(axis=(1, 2), keepdims=True), joints[..., : self.dims], np.nan
        )
        if self.layout == _HANDS:
            hands = points.reshape(-1, len(_HAND), self.dims)
            is_centred = hands[:, 1:].any(axis=(1, 2)) & ~hands[:, 0].any(axis=1)
            hands[is_centred, 0] = 1e-9  # it counts from its wrist, where exact zeros would mean lost
            points = hands.reshape(points.shape)
        body = replace(rows, layout=self.layout, points=points, confidence=confidence)
        return with_fingers(body, _hands_of(rows)[:, self.hands]) if self.hands else body

    def misfit(self, sample: Rows) -> float:
        rows = self.unpack(sample)
        confidence = rows.confidence if rows.confidence is not None and rows.confidence.any() else None
        return misfit(rows.layout, trusted(rows.points, confidence, rows.layout))


def _hands_of(rows: Rows) -> np.ndarray:
    """(rows, 2, 21, values): the hands at the end of each row, with any confidence last."""
    values = rows.points.reshape(len(rows.times), -1)
    size = _HAND_VALUES[values.shape[1]]
    hands = values[:, -len(_HANDS) * size :].reshape(len(values), len(_HANDS), size)
    if rows.confidence is not None:
        hands = np.dstack([hands, rows.confidence[:, -len(_HANDS) :]])
    return hands.reshape(len(values), 2, len(_HAND), -1)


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
    if options.layout == "mediapipe73" and _packings(_BODY, sample) and sample.points[0].size in _HAND_VALUES:
        return _announced(path, _with_hands(_packings(_BODY, sample)[0], sample), sample)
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
    if sample.points[0].size not in _HAND_VALUES or packing.layout not in _WITH_HANDS.values():
        return packing
    ends = _hands_of(sample)[:, :, 0, :2]
    ends = np.where(ends.any(axis=2, keepdims=True), ends, np.nan)
    wrists = packing.unpack(sample).points[:, [packing.layout.index(wrist) for wrist in WRISTS], :2]
    straight, crossed = (np.nansum(np.abs(ends - pair)) for pair in (wrists, wrists[:, ::-1]))
    return replace(packing, hands=(0, 1) if straight <= crossed else (1, 0))


def _question(path: Path, sample: Rows, options: ReadOptions, problem: str) -> UnsettledError:
    count, size = sample.points.shape[1:]
    fitting = [name for name, layout in LAYOUTS.items() if _sizes(layout, (count, size))]
    choices = [f"--layout {name}" for name in (*fitting, "NAME,NAME,...", *["numbered"] * (size > 1))]
    if fitting and not options.layout:
        problem += "; nor do its proportions show their order"
    also = "" if options.fps else " If the file has no times, give --fps too."
    content = f"{count} joints" if size > 1 else f"{count} values a pose"
    return UnsettledError(f"{path} has {content}, and {problem}. Give {' or '.join(choices)}.{also}")
