"""The picture of one stream: its people, their scores, and a timeline of recent actions."""

from collections import deque

import numpy as np

from streamsig.live.performed import note_performed
from streamsig.live.printing import who
from streamsig.live.scene import Panel, Tally
from streamsig.live.teaching.visibility import nobody_advice
from streamsig.live.window.canvas import (
    ALERT,
    BACKGROUND,
    CARD,
    DIM,
    PALETTE,
    TEXT,
    TRACK,
    Box,
    Canvas,
    Colour,
    mixed,
)
from streamsig.live.window.figures import Figures, top_of
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import LAYOUTS, Layout
from streamsig.pose.parts import SIDES, PartName
from streamsig.pose.recording import Span
from streamsig.recognition.messages import PersonState

PEOPLE, SCORES, TIMELINE = Box(16, 52, 908, 524), Box(940, 52, 324, 524), Box(16, 592, 1248, 112)
TIMELINE_SECONDS = 30
MAX_PEOPLE_LISTED = 3
HEADLINE_HEIGHT, BAR_HEIGHT = 108, 44


class Dashboard:
    """Draws the successive panels of one stream."""

    def __init__(self) -> None:
        self._colours: dict[str, Colour] = {}
        self._figures = Figures()
        self._performed: deque[Span] = deque(maxlen=100)

    def draw(self, panel: Panel, hint: str = "") -> np.ndarray:
        """(HEIGHT, WIDTH, 3) BGR."""
        canvas = Canvas.blank()
        self._colours = {label: PALETTE[index % len(PALETTE)] for index, label in enumerate(panel.labels)}
        figures = f"{panel.fps:.0f} fps  ·  lag {1000 * panel.lag:.0f} ms"
        draw_header(
            canvas, panel.stream, figures + f"  ·  {panel.dropped} dropped" * (panel.dropped > 0), hint
        )
        note_performed(self._performed, panel.frame)
        self._draw_people(canvas.card(PEOPLE), panel)
        self._draw_scores(canvas.card(SCORES), panel)
        self._draw_timeline(canvas.card(TIMELINE), panel)
        return canvas.pixels

    def _colour(self, label: str) -> Colour:
        return self._colours.get(label, DIM)

    def _draw_people(self, canvas: Canvas, panel: Panel) -> None:
        """Each action colours the joints of its part, and has its label above them."""
        frame, layout = panel.frame, panel.frame.layout
        inks = np.tile(TEXT, (len(frame.points), len(layout), 1))
        actions = [
            (row, one, _joints_of(layout, one.part))
            for one in sorted(panel.state.people, key=lambda one: one.part or "")
            for row, person in enumerate(panel.persons)
            if one.label != NONE and person is not None and person in (one.person, one.partner)
        ]
        for row, one, joints in actions:
            inks[row, joints] = self._colour(one.label)
        places = self._figures.draw(canvas, frame, inks.tolist())
        seen = [row for row, person in enumerate(places) if not np.isnan(person).all()]
        for row in set(seen) - {row for row, one, _ in actions if not one.part} if len(seen) > 1 else ():
            if panel.persons[row] is not None:
                canvas.tag(str(panel.persons[row]), top_of(layout, places[row]) - (0, 26), 16, TEXT, TRACK)
        heights: dict[int, float] = {}  # a person's labels are stacked, so that none hides another
        for row, one, joints in actions:
            if not np.isnan(part := np.where(joints[:, None], places[row], np.nan)).all():
                text = f"{panel.persons[row]}: {one.label}" if len(seen) > 1 else one.label
                size = 22 if len(seen) > 1 or one.part else 32
                x, y = np.maximum(top_of(layout, part) - (0, 1.5 * size), (0, size))
                y = earlier + 2 * size if abs(y - (earlier := heights.get(row, -np.inf))) < 2 * size else y
                heights[row] = y
                canvas.tag(text, (x, y), size, fill=self._colour(one.label))
        if not seen:
            height = canvas.height if layout.is_only_hands else canvas.height / 2  # hands are often down
            canvas.tag(nobody_advice(layout), (canvas.width / 2, height), 18, ALERT, BACKGROUND)

    def _draw_scores(self, canvas: Canvas, panel: Panel) -> None:
        people = panel.state.people
        listed = sorted(
            people,
            key=lambda one: (
                len(people) > MAX_PEOPLE_LISTED and one.label == NONE,
                one.person,
                one.part or "",
            ),
        )
        listed = listed[:MAX_PEOPLE_LISTED] or [PersonState(person=-1, label=NONE, id=None, scores={})]
        height = canvas.height // len(listed)
        for place, one in enumerate(listed):
            top, width = place * height, canvas.width - 40
            canvas.text(who(one).capitalize() if people else "Nobody", (20, top + 24), 15, DIM)
            self._draw_headline(canvas, Box(20, top, width, HEADLINE_HEIGHT), one, panel.tally(one))
            scores = {
                label: one.scores.get(label, 0.0)
                for label in self._colours
                if label in one.scores or not people
            }
            best = set(
                sorted(scores, key=lambda label: -scores[label])[: (height - HEADLINE_HEIGHT) // BAR_HEIGHT]
            )
            pitch = min((height - HEADLINE_HEIGHT) // max(len(best), 1), 68)
            for row, label in enumerate(label for label in scores if label in best):  # in a steady order
                self._draw_bar(
                    canvas,
                    Box(20, top + HEADLINE_HEIGHT + row * pitch, width, pitch),
                    label,
                    scores[label],
                    label == one.label,
                )

    def _draw_headline(self, canvas: Canvas, box: Box, one: PersonState, tally: Tally | None) -> None:
        """The action, its count and its progress. Between two repetitions the set's label stays, dimmed."""
        count = str(tally.count) if tally and tally.count else ""
        if count:
            canvas.text(count, (box.right, box.top + 42), 56, bold=True, align=1)
        room = box.width - 44 * len(count)
        headline = tally.label if tally else "no action"
        canvas.text(headline, (box.left, box.top + 54), 30, self._colour(one.label), bold=True, width=room)
        _fill(canvas, Box(box.left, box.top + 80, box.width, 14), tally.progress if tally else 0, TEXT)

    def _draw_bar(self, canvas: Canvas, box: Box, label: str, score: float, active: bool) -> None:
        ink, thickness = TEXT if active else DIM, box.height // 5 + 1
        canvas.text(label, (box.left, box.top + 12), 18, ink, bold=active, width=box.width - 60)
        canvas.text(f"{score:.0%}", (box.right, box.top + 12), 16, ink, align=1)
        bar = Box(box.left, box.top + 27, box.width, thickness)
        _fill(canvas, bar, score, mixed(self._colour(label), CARD, 0 if active else 0.35))

    def _draw_timeline(self, canvas: Canvas, panel: Panel) -> None:
        now, left, right = panel.state.time, 130, canvas.width - 20
        for ago in range(0, TIMELINE_SECONDS + 1, 5):
            x = right - (right - left) * ago / TIMELINE_SECONDS
            canvas.line((x, 10), (x, canvas.height - 28), TRACK)
            canvas.text(f"-{ago} s" if ago else "now", (x, canvas.height - 15), 13, DIM, align=0.5)
        lanes = self._lanes(panel)
        height = min((canvas.height - 38) // len(lanes), 48)
        for row, (name, spans) in enumerate(lanes.items()):
            middle = 10 + (canvas.height - 38) * (row + 0.5) / len(lanes)
            canvas.text(name, (20, middle), 15, DIM, width=left - 24)
            for span in spans:
                start, end = (
                    round(np.interp(time, (now - TIMELINE_SECONDS, now), (left, right)))
                    for time in (span.start, span.end)
                )
                if span.label != NONE and end > start:
                    box = Box(start, round(middle - height / 2) + 2, end - start, height - 4)
                    self._draw_span(canvas, box, span.label, muted=span.person is None)

    def _lanes(self, panel: Panel) -> dict[str, list[Span]]:
        """One for what is performed, and one for each of the people and parts that acted last."""
        now, acted = panel.state.time, dict[str, list[Span]]()
        alone = len({event.person for event in panel.events}) < 2
        for event in reversed(panel.events):
            if now - TIMELINE_SECONDS < (end := now if event.end is None else event.end) <= now:
                name = (event.part or "body").replace("_", " ") if alone else who(event)
                acted.setdefault(name, []).insert(0, Span(event.start, end, event.label, event.person))
        lanes = {"performed": list(self._performed)} if self._performed else {}
        if len(acted) < 2:
            return lanes | {"recognized": next(iter(acted.values()), [])}
        return lanes | dict(sorted(list(acted.items())[: MAX_PEOPLE_LISTED - len(lanes)]))

    def _draw_span(self, canvas: Canvas, box: Box, label: str, muted: bool) -> None:
        canvas.box(box, mixed(self._colour(label), CARD, 0.6 if muted else 0))
        if box.width > 28:
            centre = (box.left + box.width / 2, box.top + box.height / 2)
            canvas.text(
                label, centre, 15, TEXT if muted else BACKGROUND, align=0.5, width=box.width // 4 * 4 - 4
            )


def _joints_of(layout: Layout, part: PartName | None) -> np.ndarray:
    """(joints,) bool."""
    sides = [side for name, side in SIDES.items() if part in (name, "hands")]
    names = [side + joint for side in sides for joint in LAYOUTS["hand21"].joints]
    return np.isin(layout.joints, names) if part else np.ones(len(layout), bool)


def _fill(canvas: Canvas, bar: Box, share: float, colour: Colour) -> None:
    canvas.box(bar, TRACK)
    if (length := round(bar.width * min(share, 1))) > 2:
        canvas.box(bar._replace(width=length), colour)


def draw_header(canvas: Canvas, title: str, figures: str, hint: str) -> None:
    end = canvas.text("streamsig", (PEOPLE.left + 4, 27), 20, bold=True)
    canvas.text(title, (end + 16, 27), 18, DIM, width=400)
    canvas.text(figures, (PEOPLE.right - 4, 27), 16, DIM, align=1)
    canvas.text(hint, (SCORES.right - 4, 27), 16, DIM, align=1, width=SCORES.width)
