"""`streamsig demo`."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.live_run import run_live
from streamsig.cli.options import POSITIVE, model_option, sensitivity_option, track_option
from streamsig.cli.output_options import Outputs, output_options
from streamsig.live.performed import note_performed
from streamsig.live.sinks import Sink
from streamsig.live.updates import Update
from streamsig.pose.frame import NONE, Track
from streamsig.pose.recording import Span
from streamsig.training.matching import Detection, Overlap, match

log = logging.getLogger("streamsig")
HIT = Overlap(0.1)
"""Loose, because a performed action includes getting ready and coming back to rest."""


@click.command()
@click.option("--seconds", type=POSITIVE, help="Stop after this much performing.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Another performer and performance.")
@click.option("--speed", type=POSITIVE, default=1.0, help="Times the natural pace.")
@track_option(help="What the performer shows.  [default: what the model needs, or body]")
@model_option
@sensitivity_option
@output_options
def command(
    seconds: float | None, track: Track | None, model_path: Path | None, outputs: Outputs, **settings: Any
) -> None:
    """Recognize a synthetic performer live. Needs no camera, download or data set."""
    log.info("The performer is synthetic: an animated skeleton. Stop with Ctrl-C, or q in the window.")
    run_live(
        ["demo"],
        model_path,
        outputs,
        options=ReadOptions(track=track),
        duration=seconds or math.inf,
        sinks=[scorecard := Scorecard()],
        **settings,
    )
    for line in scorecard.lines():
        click.echo(printable(line), err=outputs.as_json)


class Scorecard(Sink):
    """A sink that compares what the performer does with what is recognized."""

    def __init__(self) -> None:
        self._spans: list[Span] = []
        self._found: list[Detection] = []

    def send(self, update: Update) -> None:
        if update.frame and note_performed(self._spans, update.frame) and self._spans[-1].label != NONE:
            log.info("%9.2f s  the performer begins: %s", update.frame.time, self._spans[-1].label)
        self._found += [
            Detection(e.start, e.end, e.label, e.time) for e in update.events if e.end is not None
        ]

    def lines(self) -> Iterator[str]:
        performed = [span for span in self._spans if span.label != NONE]
        hits = match(performed, self._found, HIT)
        # An action that the end of the run cut short can hardly be missed.
        counted = [row for row, span in enumerate(performed) if row in hits or span is not self._spans[-1]]
        done, recognized = (Counter(performed[row].label for row in rows) for rows in (counted, hits))
        false = Counter(event.label for event in self._found) - recognized
        width = max(map(len, ["action", *done, *false]))
        yield ""
        yield f"{'action':{width}}  performed  recognized  false"
        for label in done | false:
            yield f"{label:{width}}  {done[label]:9}  {recognized[label]:10}  {false[label]:5}"
        yield f"Recognized {len(hits)} of {len(counted)} performed actions; false events: {false.total()}."
