"""A picture of each set: the movement's curve, with every repetition marked."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streamsig.capture.names import printable
from streamsig.counting.cycles import position
from streamsig.counting.posture import RATE
from streamsig.counting.search import principal_direction
from streamsig.counting.sets import RepetitionSet
from streamsig.counting.untaught import appearances
from streamsig.figures import save_figure
from streamsig.pose.acting import both_hands, one_hand
from streamsig.pose.parts import SIDES
from streamsig.pose.recording import Recording

log = logging.getLogger("streamsig")
MAX_ROWS = 24
MAX_NUMBERS = 40
MARGIN_SECONDS = 2.0
_NO_SET: Sequence[RepetitionSet | None] = [None]
INK, SHADES = "#0b5394", ("#cfe2f3", "#e6eff8")


def draw_sets(counted: Sequence[tuple[Recording, Sequence[RepetitionSet]]], path: Path) -> None:
    """A row for each set. A recording without any gets a row of its main movement."""
    rows = [(recording, found) for recording, sets in counted for found in sets or _NO_SET]
    if len(rows) > MAX_ROWS:
        log.warning("The picture shows the first %d of %d rows.", MAX_ROWS, len(rows))
    rows = rows[:MAX_ROWS]
    figure = Figure(figsize=(12, 0.4 + 2 * max(len(rows), 1)), layout="constrained")
    for place, (recording, found) in enumerate(rows, 1):
        axes = figure.add_subplot(len(rows), 1, place)
        title = _draw_set(axes, recording, found) if found else _draw_unrepeated(axes, recording)
        axes.set_title(printable(f"{recording.name}: {title}"), loc="left", fontsize=11, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
    figure.supxlabel("seconds", fontsize=10)
    save_figure(figure, path)


def _draw_set(axes: Axes, recording: Recording, found: RepetitionSet) -> str:
    shown = recording.between(found.start - MARGIN_SECONDS, found.end + MARGIN_SECONDS)
    times, postures = _hand_places(shown, found) if found.part else _postures(shown, found.person)
    bounds = np.searchsorted(times, [(it.start, it.end) for it in found.repetitions]).clip(max=len(times) - 1)
    spans = [postures[first : last + 1] for first, last in bounds]
    rest = np.median([span[0] for span in spans], axis=0)
    far = np.median([span[np.linalg.norm(span - span[0], axis=1).argmax()] for span in spans], axis=0)
    curve = found.range * position(postures - rest, far - rest + 1e-9)
    axes.plot(times, curve, color=INK, linewidth=1.4)
    every = -(-found.count // MAX_NUMBERS)
    for number, repetition in enumerate(found.repetitions, 1):
        axes.axvspan(repetition.start, repetition.end, color=SHADES[number % 2], linewidth=0)
        if (found.count - number) % every == 0:
            middle = (repetition.start + repetition.end) / 2
            axes.text(middle, 0.98, str(number), ha="center", va="top", transform=axes.get_xaxis_transform())
    axes.set(yticks=[0, found.range], yticklabels=["rest", f"{found.range:.0%}"])
    within = [0, found.range, *curve[bounds.min() : bounds.max() + 1]]
    axes.set_ylim(min(within) - 0.1 * np.ptp(within), max(within) + 0.25 * np.ptp(within))
    part = f"{found.part.replace('_', ' ')}, " if found.part else ""
    what = "repetitions" if found.label is None else f"\N{MULTIPLICATION SIGN} {found.label}"
    return f"person {found.person}, {part}{found.count} {what}, one every {found.tempo:.1f} s"


def _draw_unrepeated(axes: Axes, recording: Recording) -> str:
    times, postures = _postures(recording, recording.movers()[0])
    along = postures @ principal_direction(postures)
    axes.plot(times, along - np.median(along), color="#777777", linewidth=1)
    axes.set_yticks([])
    axes.set_ylim(min(axes.get_ylim()[0], -0.5), max(axes.get_ylim()[1], 0.5))
    return "no set"


def _hand_places(recording: Recording, found: RepetitionSet) -> tuple[np.ndarray, np.ndarray]:
    """The times at which the set's hand or hands are in view, and their joints' x and y, flattened."""
    hands = one_hand(recording, SIDES[found.part]) if found.part in SIDES else both_hands(recording)
    places = hands.points[:, found.person, :, :2].reshape(len(hands.times), -1)
    seen = ~np.isnan(places).all(axis=1)
    return hands.times[seen], np.ma.masked_invalid(places[seen]).anom(axis=0).filled(0)


def _postures(recording: Recording, person: int) -> tuple[np.ndarray, np.ndarray]:
    stretches = list(appearances(recording, person))
    times = [origin + np.arange(len(postures)) / RATE for origin, postures in stretches]
    return np.concatenate(times), np.concatenate([postures for _, postures in stretches])
