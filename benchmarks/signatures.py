"""Our signatures beside pySigLib's and iisignature's, on one thread: `python -m benchmarks.signatures`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle

import iisignature
import numpy as np
import pysiglib

from benchmarks.tables import print_table
from benchmarks.timing import side_by_side
from streamsig.methods.psf.extraction import Motion, extract
from streamsig.methods.psf.fitting.budget import choose_features
from streamsig.methods.psf.linear import Classifier
from streamsig.methods.psf.stream import Scorer, StreamReadout
from streamsig.signature.backends import get_backend
from streamsig.signature.chen import term_count
from streamsig.signature.intervals import dyadic_intervals
from streamsig.signature.lanes import aligned_zeros
from streamsig.signature.rings import DEPTH, Rings
from streamsig.signature.sliding import SlidingSignature
from streamsig.training.config import load_config

CASES = [(760, 3, 2), (20, 4, 3), (7000, 3, 2), (20, 4, 5)]
"""Paths, their dimension, and the level."""
WINDOW, LONG_WINDOW = 32, 512
INTERVALS = dyadic_intervals(WINDOW, 3)
Step = Callable[[], object]


def walk(paths: int, dim: int) -> np.ndarray:
    """(paths, WINDOW + 1, dim) float32."""
    return np.random.default_rng(0).normal(0, 0.1, (paths, WINDOW + 1, dim)).cumsum(axis=1).astype(np.float32)


def ours(points: np.ndarray, level: int, window: int = WINDOW) -> Step:
    sliding = SlidingSignature(points.shape[2], level, dyadic_intervals(window, 3))
    frames = cycle(np.ascontiguousarray(points.transpose(1, 0, 2)))
    for _ in range(window):
        sliding.push(next(frames))
    return lambda: sliding.push(next(frames))


def sig_stream(points: np.ndarray, level: int) -> Step:
    stream = pysiglib.SigStream(points.shape[2], level)
    frames = cycle([points[:, step].copy() for step in range(WINDOW + 1)])
    for _ in range(WINDOW + 1):
        stream.push(next(frames))

    def step() -> object:
        stream.push(next(frames))
        stream.pop_front()
        return [stream.sig(stream.end_index - b, stream.end_index - a) for a, b in INTERVALS]

    return step


def recomputing(sign: Callable, points: np.ndarray, level: int) -> Step:
    """The peers are given each interval's points ready-made."""
    pieces = [points[:, WINDOW - b : WINDOW - a + 1].copy() for a, b in INTERVALS]
    return lambda: [sign(piece, level) for piece in pieces]


def copying(size: int) -> Step:
    """Plain copies of what a step writes, in as much memory: an entry of each ring, and the result."""
    rings = Rings(INTERVALS, size)
    entries, made = int(rings.table[:, DEPTH].sum()), len(rings.table)
    memory = aligned_zeros(entries * rings.stride).reshape(entries, -1)
    out = aligned_zeros(len(INTERVALS) * rings.stride).reshape(len(INTERVALS), -1)
    memory += 1
    starts = (start % (entries - len(out) - made) for start in count(0, len(out) + made))

    def step() -> None:
        part = memory[next(starts) :]
        part[len(out) : len(out) + made] = part[:made]
        out[:] = part[: len(out)]

    return step


def operations(paths: int, dim: int, level: int) -> int:
    """Additions and multiplications in a step: one line, and a join for each doubling."""
    join = sum((2 * length - 1) * dim**length for length in range(1, level + 1))
    return paths * (2 * term_count(dim, level) + (WINDOW.bit_length() - 1) * join)


def measure(paths: int, dim: int, level: int) -> dict[str, float]:
    points, matrix = walk(paths, dim), np.ones((384, 384), np.float32)
    seconds = side_by_side(
        {
            "ours": ours(points, level),
            "SigStream": sig_stream(points, level),
            "pySigLib": recomputing(pysiglib.sig, points, level),
            "iisignature": recomputing(iisignature.sig, points.astype(float), level),
            "long": ours(points, level, LONG_WINDOW),
            "copying": copying(paths * term_count(dim, level)),
            "product": lambda: matrix @ matrix,
        },
        rounds=7,
    )
    return seconds | {
        "arithmetic": seconds["product"] * operations(paths, dim, level) / (2 * len(matrix) ** 3)
    }


def clip_row() -> Iterator[list[str]]:
    """A random clip of JHMDB's usual shape: the values make no difference to the time."""
    features = choose_features(load_config("psf").psf, points=15, dim=2)
    motion = Motion(
        np.random.default_rng(0).uniform(-1, 1, (40, 15, 2)).astype(np.float32), np.arange(40) / 30
    )
    work = {
        name: partial(extract, features, motion, get_backend(name)) for name in ("streamsig", "iisignature")
    }
    mine, theirs = side_by_side(work, rounds=7).values()
    yield [
        f"{features.size:,} terms",
        f"{mine * 1e3:.1f} ms",
        f"{theirs * 1e3:.0f} ms",
        f"{theirs / mine:.1f}x",
    ]


def live_row() -> Iterator[list[str]]:
    """A step of the full stream read-out for 15 joints in 2D, with JHMDB's 14 labels and random weights."""
    features, random = choose_features(load_config("psf").psf, points=15, dim=2), np.random.default_rng(0)
    limits = np.repeat(np.float32([[-1], [1]]), features.size, axis=1)
    classifier = Classifier(features, limits, random.random((15, features.size), np.float32), np.zeros(15))
    scorer, slots = Scorer(StreamReadout(WINDOW, classifier), rate=30), np.zeros(1, np.int64)
    scorer.reset(0)
    poses = cycle(random.random((WINDOW, 1, 16, 2), np.float32))
    seconds = side_by_side({"step": lambda: scorer.step(slots, next(poses))})["step"]
    yield [f"{features.size:,} terms", f"{seconds * 1e3:.1f} ms", f"{1 / seconds:.0f}"]


def main() -> None:
    results = {"{:,} x {}, level {}".format(*case): measure(*case) for case in CASES}
    peers = ("SigStream", "pySigLib", "iisignature")
    print_table(
        ["A step, 11 intervals of 32", "Ours", *peers, "Against the best", "Window of 512"],
        (
            [
                name,
                *(f"{seconds[who] * 1e6:,.0f} us" for who in ("ours", *peers)),
                f"{min(seconds[peer] for peer in peers) / seconds['ours']:.1f}x",
                f"{seconds['long'] / seconds['ours']:.2f} times the time",
            ]
            for name, seconds in results.items()
        ),
    )
    print_table(
        ["Share of a step's time", "Only copying as many bytes", "Only the arithmetic, at BLAS's rate"],
        (
            [name, *(f"{seconds[limit] / seconds['ours']:.0%}" for limit in ("copying", "arithmetic"))]
            for name, seconds in results.items()
        ),
    )
    print_table(["A 40-frame JHMDB clip", "Ours", "iisignature", "Against it"], clip_row())
    print_table(["The full psf, live", "A step", "Steps a second"], live_row())


if __name__ == "__main__":
    main()
