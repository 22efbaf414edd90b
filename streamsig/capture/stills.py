"""Rows without times: the frames of one motion, or unrelated stills that each show a held pose."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import RawRecording, Rows, frame_rate
from streamsig.pose.proportions import MAX_MISFIT, misfit
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
HOLD_SECONDS = 1.0
USUAL_FPS = 30
LOW_FPS = 8
"""Fewer frames a second do not follow quick actions."""
MIN_JUMP = 0.25
"""How far the joints of unrelated poses lie apart, in body radii."""


def timed(path: Path, raw: RawRecording, options: ReadOptions) -> Iterator[RawRecording]:
    """The recording at `--fps`; or, of stills, a recording for each that holds its pose.

    A clip among many is never stills, nor are frames so far apart that they may look unrelated, nor is a
    format with known axes once it is given a rate.
    """
    blocks, fps = iter(raw.rows), options.fps or USUAL_FPS
    may_be_stills = raw.clip_name is None and fps >= LOW_FPS and (raw.has_open_axes or not options.fps)
    first = list(islice(blocks, may_be_stills))
    if not (first and _are_stills(first[0])):
        yield replace(raw, rows=_in_seconds(path, chain(first, blocks), options))
        return
    log.info(
        "%s: the rows are unrelated stills, so each is read as a pose held for %g s.", path, HOLD_SECONDS
    )
    times = np.arange(round(HOLD_SECONDS * fps) + 1) / fps
    for rows in chain(first, blocks):
        yield from (_held(raw, rows, row, times) for row in range(len(rows.times)))


def _in_seconds(path: Path, blocks: Iterator[Rows], options: ReadOptions) -> Iterator[Rows]:
    return (replace(rows, times=rows.times / frame_rate(path, options)) for rows in blocks)


def _held(raw: RawRecording, rows: Rows, row: int, times: np.ndarray) -> RawRecording:
    copies = [row] * len(times)
    confidence = None if rows.confidence is None else rows.confidence[copies]
    held = Rows(rows.layout, times, rows.points[copies], confidence, [0] * len(times))
    label = (rows.labels[row] if rows.labels else None) or raw.label
    return replace(raw, rows=[held], is_still=True, clip_name=str(int(rows.times[row]) + 1), label=label)


def _are_stills(rows: Rows) -> bool:
    """Whether one person's labels flicker, or their pose jumps as far in one row as in several."""
    poses = trusted(rows.points, rows.confidence, rows.layout)
    if len(poses) < 4 or len(set(rows.ids or ())) > 1:
        return False
    flickers = sum(a != b for a, b in pairwise(rows.labels or ())) > max(len(poses) / 4, 4)
    jumps = [_jump(poses, 1)]
    if jumps[0] > MIN_JUMP:
        jumps += [_jump(poses, rows) for rows in range(2, min(len(poses) // 2, 6) + 1)]
    is_erratic = min(jumps) > max(MIN_JUMP, 0.7 * max(jumps))
    return (flickers or is_erratic) and misfit(rows.layout, poses) < MAX_MISFIT


def _jump(poses: np.ndarray, rows: int) -> float:
    """How far the joints typically move in this many rows, in body radii."""
    places = poses[..., 0] + 1j * poses[..., 1]
    before, after = places[:-rows], places[rows:]
    seen = np.isfinite(before + after)
    before = np.where(seen, before, 0)
    after = np.where(seen, after, 0)
    count = seen.sum(axis=1, keepdims=True)
    spread = (np.abs(after - after.sum(axis=1, keepdims=True) / count.clip(1)) * seen).sum(axis=1)
    jumps = np.abs(after - before).sum(axis=1)[spread > 0] / spread[spread > 0]
    return float(np.median(jumps)) if len(jumps) else 0.0
