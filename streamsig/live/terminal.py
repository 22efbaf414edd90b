"""The terminal view: who is doing what right now, below the events as they scroll by."""

import math
import time
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from streamsig.capture.names import printable
from streamsig.live.printing import who
from streamsig.live.scene import Panel
from streamsig.pose.frame import NONE

REDRAW_SECONDS = 0.1
MAX_ROWS = 16
BAR_WIDTH = 10


class TerminalView:
    def __init__(self, console: Console | None = None) -> None:
        self._live = Live(console=console or Console(), auto_refresh=False, transient=True)
        self._live.start()
        self._drawn = -math.inf

    def draw(self, panels: Sequence[Panel]) -> bool:
        if time.monotonic() - self._drawn >= REDRAW_SECONDS:
            self._drawn = time.monotonic()
            self._live.update(table_of(panels), refresh=True)
        return True

    def close(self) -> None:
        self._live.stop()


def table_of(panels: Sequence[Panel]) -> Table:
    table = Table(box=None, header_style="dim", caption_justify="left", caption_style="dim")
    for heading in ("Stream", "Who", "Action", "Score", "Progress", "Count", "Before", "fps", "Lag"):
        table.add_column(heading, no_wrap=True, max_width=24, min_width=8 if heading == "Action" else None)
    rows = [row for panel in panels[:MAX_ROWS] for row in _rows(panel)][:MAX_ROWS]
    for row in rows:
        table.add_row(*row)
    notes = ["Ctrl-C stops." if panels else "Waiting for poses. Ctrl-C stops."]
    if hidden := sum(max(len(panel.state.people), 1) for panel in panels) - len(rows):
        notes.append(f"{hidden} more rows do not fit.")
    if dropped := sum(panel.dropped for panel in panels):
        notes.append(f"{dropped} frames dropped.")
    table.caption = " ".join(notes)
    return table


def _rows(panel: Panel) -> Iterator[list[RenderableType]]:
    stream = Text(printable(panel.stream))
    pace = [f"{panel.fps:.0f}", f"{1000 * panel.lag:.0f} ms"]
    if not panel.state.people:
        yield [stream, Text("nobody", "dim"), "", "", "", "", "", *pace]
    for person in panel.state.people:
        score, colour = person.scores[person.label], "grey50" if person.label == NONE else "bold green"
        tally = panel.tally(person)
        ended = [event.label for event in panel.events_of(person) if event.reason]
        yield [
            stream,
            who(person).removeprefix("person ").replace("'s", ":") if person.part else who(person),
            Text(printable(person.label), colour),
            f"{score:4.0%}",
            ProgressBar(
                1, tally.progress if tally else 0, BAR_WIDTH, complete_style=colour, finished_style=colour
            ),
            Text(str(tally.count) if tally else "", "bold", justify="right"),
            Text(printable(ended[-1]) if ended else "", "dim"),
            *pace,
        ]
