"""What "that was nothing" achieves, on real webcam recordings.

    python -m benchmarks.corrections

Half of the gestures of each group of `slides`, and of each recording of `webcam_hands`, are taught from three
takes. Where the others raise at least five events, two of those are kept as counter-examples as the studio
keeps them, and the model is trained again.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks import hands, webcam
from benchmarks.tables import print_table
from streamsig import Recognizer, train
from streamsig.evaluation.folds import Fold
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording
from streamsig.recognition.messages import Event
from streamsig.studio.history import AFTER, BEFORE

FEWEST_FALSE, SEEDS = 5, (0, 1)
FalseEvent = tuple[Recording, Event]


@cache
def tried(takes: tuple[Recording, ...], fold: Fold, seed: int) -> tuple[list[FalseEvent], int]:
    """The events that fall on no span of a taught gesture, and how many of those spans are found."""
    model, false, found = train(takes, seed=seed), [], 0
    for stream in fold.test:
        events = [event for event in Recognizer(model).detect(stream.frames()) if event.type == "end"]
        spans = [span for span in stream.spans if span.label in (*model.labels, "invalid")]
        false += [(stream, e) for e in events if not any(overlap(e, span.start, span.end) for span in spans)]
        found += sum(any(e.label == s.label and overlap(e, s.start, s.end) for e in events) for s in spans)
    return false, found


def overlap(event: Event, start: float, end: float) -> bool:
    return event.start < end + 0.3 and start - 0.3 < event.end


def trials(folds: Sequence[Fold], seed: int) -> Iterator[tuple[int, ...]]:
    for fold in folds:
        labels = sorted({take.label for take in fold.train})
        for taught in (labels[: len(labels) // 2], labels[len(labels) // 2 :]):
            takes = tuple(take for take in fold.train if take.label in taught)
            false, found = tried(takes, fold, seed) if takes else ([], 0)
            if len(false) < FEWEST_FALSE:
                continue
            corrected = [false[len(false) // 4], false[3 * len(false) // 4]]
            cuts = (stream.between(event.start - BEFORE, event.end + AFTER) for stream, event in corrected)
            later, found_later = tried(
                (*takes, *(replace(it, label=NONE, spans=None) for it in cuts)), fold, seed
            )
            stay = sum(
                any(s is it and overlap(e, old.start, old.end) for s, e in later) for it, old in corrected
            )
            yield len(corrected), stay, len(false), len(later), found, found_later


def rows() -> Iterator[list[str]]:
    for name, folds in [("slides", webcam.folds()), ("webcam_hands", hands.webcam_folds())]:
        for seed in SEEDS:
            corrected, stay, *counts = np.sum([(0,) * 6, *trials(folds, seed)], axis=0)
            yield [
                name,
                str(seed),
                f"{stay} of {corrected}",
                *("{} to {}".format(*it) for it in (counts[:2], counts[2:])),
            ]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print_table(["Data", "Seed", "Corrected events that stay", "False events", "Gestures found"], rows())
