"""From the clock of a BORIS observation to that of one of its videos.

BORIS plays the videos of an observation one after another, and adds `Time offset (s)` to every time.
"""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from streamsig.capture.names import clean_label
from streamsig.capture.parsing.clocks import seconds
from streamsig.capture.parsing.table import Row, Table, squash
from streamsig.capture.parsing.text import fault, shown
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Span

log = logging.getLogger("streamsig")
COLUMNS = {
    "status": "status|behaviou?rtype",
    "observation": "observationid",
    "media": "mediafile(name|path)?",
    "subject": "subject",
    "offset": "timeoffsets",
    "playlists": "source",
    "durations": "mediadurations",
}
_PLAYER = re.compile(r"\s*player #\d+:?", re.IGNORECASE)


def own_observations(
    table: Table, rows: list[Row], columns: dict[str, int], recording: str
) -> list[list[Row]]:
    """The rows of each observation; of several, only those that have the recording's name or its video."""
    observations: dict[str, list[Row]] = {}
    for row in rows:
        name = clean_label(row.cells[columns["observation"]]) if "observation" in columns else ""
        observations.setdefault(name, []).append(row)
    own = [
        events
        for name, events in observations.items()
        if len(observations) == 1
        or name == clean_label(recording)
        or any(_is_named(video, recording) for row in events for video in _videos_of(row, columns))
    ]
    if rows and not own:
        raise StreamsigError(
            f"{table.path} holds several observations, and none is called {shown(recording)}. "
            "Export only that one."
        )
    return own


def on_video_clock(
    table: Table, rows: list[Row], columns: dict[str, int], spans: Sequence[Span], recording: str
) -> list[Span]:
    """The part of one observation's spans that lies in the recording's video, timed from its start."""
    offset = _offset(table, rows[0], columns)
    start, end = _video_bounds(table, rows, columns, recording, offset)
    if not offset and (start, end) == (0, math.inf):
        return list(spans)
    start, end = start + offset, end + offset
    return [
        replace(span, start=max(span.start - start, 0), end=min(span.end, end) - start)
        for span in spans
        if span.end > start and span.start < end
    ]


def _is_named(video: str, recording: str) -> bool:
    return PureWindowsPath(video.strip()).stem.casefold() == recording.casefold()


def _playlists(row: Row, columns: dict[str, int]) -> list[list[str]]:
    """Each player's videos, from `player #1:a.mp4;b.mp4|player #2:c.mp4`."""
    text = row.cells[columns["playlists"]] if "playlists" in columns else ""
    return [_PLAYER.sub("", part).split(";") for part in text.split("|")] if _PLAYER.match(text) else []


def _videos_of(row: Row, columns: dict[str, int]) -> Iterator[str]:
    yield from (video for playlist in _playlists(row, columns) for video in playlist)
    if "media" in columns:
        yield row.cells[columns["media"]]


def _offset(table: Table, row: Row, columns: dict[str, int]) -> float:
    """Version 8 has a column for it, and earlier ones a line above the header."""
    places = [(row, columns["offset"])] if "offset" in columns else []
    places += [
        (above, column + 1)
        for above in table.title_rows()
        for column, cell in enumerate(above.cells[:-1])
        if squash(cell) == COLUMNS["offset"]
    ]
    return next((offset for place in places if math.isfinite(offset := table.number(*place))), 0.0)


def _video_bounds(
    table: Table, rows: list[Row], columns: dict[str, int], recording: str, offset: float
) -> tuple[float, float]:
    """Seconds of play. A recording that is named like none of the videos stands for all of them."""
    playlists = _playlists(rows[0], columns)
    if playlists and "durations" in columns:
        for playlist, durations in zip(
            playlists, rows[0].cells[columns["durations"]].split("|"), strict=False
        ):
            for index, video in enumerate(playlist):
                if len(playlist) > 1 and _is_named(video, recording):
                    cells = Row(rows[0].line, durations.split(";") + [""] * len(playlist))
                    lengths = [table.number(cells, earlier) for earlier in range(index + 1)]
                    if not math.isfinite(sum(lengths)):
                        raise fault(table.path, cells.line, "a video has no duration", "Export it again.")
                    return sum(lengths[:-1]), sum(lengths)
        videos = playlists[0]
    else:
        first_events = _first_events(table, rows, columns)
        listed = [
            above.cells[1]
            for above in table.title_rows()
            if above.cells[1:] and squash(above.cells[0]) == "player1"
        ]
        videos = listed or sorted(first_events, key=first_events.__getitem__)
        if any(_is_named(video, recording) for video in videos[1:]):
            raise StreamsigError(
                f"{table.path} does not say when {shown(recording)} begins among the videos of its "
                "observation. Export the events with BORIS 8 or later, which gives the videos' durations."
            )
        if len(videos) > 1 and _is_named(videos[0], recording):
            later = [time for video, time in first_events.items() if not _is_named(video, recording)]
            return 0, min(later, default=math.inf) - offset
    if len(videos) > 1:
        log.info("%s: taking the recording to be all %d videos, one after another.", table.path, len(videos))
    return 0, math.inf


def _first_events(table: Table, rows: list[Row], columns: dict[str, int]) -> dict[str, float]:
    """The time of the first event in each video."""
    first: dict[str, float] = {}
    if "media" in columns:
        times = seconds(table, rows, columns["start" if "end" in columns else "time"])
        for time, row in sorted(zip(times, rows, strict=True)):
            first.setdefault(row.cells[columns["media"]].strip(), time)
    return first
