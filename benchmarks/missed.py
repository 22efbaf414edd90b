"""How often the studio's "Missed" finds the gesture that was meant, on real webcam recordings.

    python -m benchmarks.missed

Three takes of each label are taught. For up to six other spans of each label, the key comes 1 to 3 s after
it, and all other spans count as recognized. It is then asked again with that span recognized too.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import hands, webcam
from benchmarks.tables import print_table
from streamsig import train
from streamsig.evaluation.folds import Fold
from streamsig.studio.missed import LOOK_BACK_SECONDS, find_missed

SPANS, MARGIN, COVERED = 6, 0.5, 0.6


def trials(fold: Fold, rng: np.random.Generator) -> Iterator[tuple[bool, bool, bool]]:
    """Whether the span was found, whether another stretch was, and whether one was with nothing missed."""
    model = train(fold.train, {"rehearsal": {"effort": 0.1}})
    for variant in model.variants:
        for label in model.labels_of(variant):
            examples = [take for take in fold.train if take.label == label]
            cases = [(stream, span) for stream in fold.test for span in stream.spans if span.label == label]
            for stream, span in (cases[index] for index in rng.permutation(len(cases))[:SPANS]):
                now = span.end + rng.uniform(1, 3)
                recent = replace(stream.between(now - LOOK_BACK_SECONDS, now), spans=None)
                wide = [(other.start - MARGIN, other.end + MARGIN) for other in stream.spans]
                others = [(a, min(b, span.start)) for a, b in wide if a < span.start - MARGIN]
                others += [(max(a, span.end), b) for a, b in wide if a > span.start - MARGIN]
                start, end = found = find_missed(variant.body, examples, recent, others) or (0, 0)
                right = min(end, span.end) - max(start, span.start) > COVERED * (span.end - span.start)
                yield right, any(found) and not right, bool(find_missed(variant.body, examples, recent, wide))


def row(name: str, folds: list[Fold]) -> list[str]:
    rng = np.random.default_rng(0)
    results = [trial for fold in folds for trial in trials(fold, rng)]
    return [name, str(len(results)), *(f"{share:.0%}" for share in np.mean(results, axis=0))]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print_table(
        ["Data", "Trials", "The span", "Another stretch", "A stretch, with nothing missed"],
        (row(*data) for data in [("slides", webcam.folds()), ("webcam_hands", hands.webcam_folds())]),
    )
