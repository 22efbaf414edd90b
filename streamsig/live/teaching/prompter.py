"""The picture that guides a person through their takes, large enough to read from across a room."""

from math import ceil

import numpy as np

from streamsig.live.teaching.sequence import Prompt, TakeSequence
from streamsig.live.teaching.visibility import BODY, nobody_advice
from streamsig.live.window.canvas import ALERT, BACKGROUND, DIM, PALETTE, RECORDING, TEXT, TRACK, Box, Canvas
from streamsig.live.window.dashboard import PEOPLE, SCORES, TIMELINE, draw_header
from streamsig.live.window.figures import Figures
from streamsig.pose.frame import NONE, Frame

SAVED = PALETTE[3]
MAX_ROWS = 7


class Prompter:
    def __init__(self) -> None:
        self._figures = Figures()

    def draw(self, sequence: TakeSequence, frame: Frame | None) -> np.ndarray:
        canvas = Canvas.blank()
        draw_header(canvas, "record", "", "r redo  ·  q stop")
        self._draw_person(canvas.card(PEOPLE), sequence, frame)
        _draw_cue(canvas.card(SCORES), sequence)
        _draw_advice(canvas.card(TIMELINE), sequence)
        return canvas.pixels

    def _draw_person(self, canvas: Canvas, sequence: TakeSequence, frame: Frame | None) -> None:
        middle = canvas.width / 2
        if frame is None:
            canvas.text("Waiting for poses…", (middle, canvas.height / 2), 28, DIM, align=0.5)
            return
        inks = [RECORDING if sequence.recording else TEXT] * len(frame.layout)
        self._figures.draw(canvas, frame, [inks] * len(frame.points))
        if sequence.take:
            name = "rest" if sequence.take.label == NONE else sequence.take.label
            text, ink, fill = (
                (name, BACKGROUND, RECORDING) if sequence.recording else (f"next: {name}", TEXT, TRACK)
            )
            canvas.tag(text, (0, 0), 44, ink, fill)
        if sequence.hidden:
            parts = f"Out of view: {', '.join(sequence.hidden)}"
            warning = nobody_advice(frame.layout) if BODY in sequence.hidden else parts
            canvas.tag(warning, (middle, canvas.height - 30), 18, ALERT, BACKGROUND)


def _draw_cue(canvas: Canvas, sequence: TakeSequence) -> None:
    if sequence.take is None:
        canvas.text("Done", (canvas.width / 2, 110), 90, SAVED, bold=True, align=0.5)
    elif sequence.recording:
        canvas.text("Go!", (canvas.width / 2, 110), 120, RECORDING, bold=True, align=0.5)
        bar = Box(20, 200, canvas.width - 40, 18)
        canvas.box(bar, TRACK)
        canvas.box(
            bar._replace(width=max(2, round(bar.width * sequence.remaining / sequence.take.seconds))),
            RECORDING,
        )
    else:
        canvas.text(str(ceil(sequence.remaining)), (canvas.width / 2, 110), 160, bold=True, align=0.5)
    rows: dict[str, list[Prompt]] = {}
    for take in sequence.takes:
        rows.setdefault(take.label, []).append(take)
    current = list(rows).index(sequence.take.label) if sequence.take else len(rows) - 1
    for row, (label, takes) in enumerate(list(rows.items())[max(0, current + 1 - MAX_ROWS) :][:MAX_ROWS]):
        y, pitch = 260 + 38 * row, min(22, 110 / len(takes))
        canvas.text(
            "rest" if label == NONE else label,
            (20, y),
            20,
            TEXT if sequence.take in takes else DIM,
            width=170,
        )
        for place, take in enumerate(takes):
            colour = RECORDING if take is sequence.take else SAVED if take.path else TRACK
            canvas.disc((canvas.width - 28 - pitch * (len(takes) - 1 - place), y), 0.36 * pitch, colour)


def _draw_advice(canvas: Canvas, sequence: TakeSequence) -> None:
    canvas.text(sequence.advice, (24, 38), 28, width=canvas.width - 48)
    canvas.text(sequence.note, (24, 82), 20, DIM, width=canvas.width - 48)
