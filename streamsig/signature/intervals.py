"""Temporal disintegration: a window as halves, quarters and so on."""

from streamsig.signature.rings import Interval


def dyadic_intervals(steps: int, depth: int, overlap: bool = True) -> list[Interval]:
    """The whole of `steps`, then its halves, and so on for `depth` scales, rounded to whole steps.

    With `overlap`, each two neighbours have a third interval across their border.

    >>> dyadic_intervals(8, 2)
    [(0, 8), (0, 4), (2, 6), (4, 8)]
    >>> len(dyadic_intervals(32, 3)), len(dyadic_intervals(32, 3, overlap=False))
    (11, 7)
    """
    return [
        ((start * steps + halves // 2) // halves, ((start + 2) * steps + halves // 2) // halves)
        for halves in (2 << scale for scale in range(depth))
        for start in range(0, halves - 1, 1 if overlap else 2)
    ]
