"""From the lines of a script to labelled key postures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from numpy.random import Generator

from streamsig.capture.performer.actions import ACTIONS, SEATED, STANDING
from streamsig.capture.performer.gestures import GESTURES, fidgeting, raised
from streamsig.capture.performer.puppet import Key, Posture
from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.frame import NONE, Track
from streamsig.pose.layouts import swap_sides

DEMO_ACTIONS = ("wave", "clap", "punch", "kick", "sit_down", "stand_up", "squat", "jumping_jack")
DEMO_SETS = {"squat": 3, "jumping_jack": 2}
"""The exercises that are done several times in a row, and so counted."""
DEMO_GESTURES = ("thumbs_up", "open_palm", "fist", "victory", "swipe_left", "swipe_right")
IDLING = ("enter", "leave", "fidget")
"""Cues labelled `none`: a hand comes into the picture and stays, goes out of it, or moves without aim."""
NEEDS_STANDING = ("kick", "sit_down", "squat", "jumping_jack")

Side = Literal["left", "right"]


@dataclass(frozen=True)
class Cue:
    """One action of a script."""

    label: str
    seconds: float | None = None
    """How long to keep up a wave, a clap or a held pose; by default as long as people usually do."""
    side: Side = "right"
    """The hand, arm or leg that acts. `swipe_left` goes to the person's left with either."""


Line = str | float | Cue
"""A label, the seconds of a pause, or a cue."""
Passage = tuple[str, list[Key]]
"""A label, and the keys that bear it."""


def repertoire(track: Track) -> tuple[str, ...]:
    """The labels that can be performed. A name that is both the body's and a hand's means the body's."""
    return tuple((ACTIONS if "body" in track else {}) | (GESTURES if "hands" in track else {}))


def check_label(label: str, track: Track) -> None:
    if label not in (known := repertoire(track) + (IDLING if "hands" in track else ())):
        raise StreamsigError(f"The performer cannot {label!r}. {suggestion(label, known)}")


def passages(line: Line, rest: Posture, rng: Generator, track: Track) -> list[Passage]:
    """What a line asks of a performer at `rest`. The last key is the next rest."""
    if not isinstance(line, str | Cue):
        return [(NONE, [(max(line, 1e-3), rest)])]
    cue = Cue(line) if isinstance(line, str) else line
    check_label(cue.label, track)
    is_seated = rest.pelvis == SEATED.pelvis
    if cue.label in (NEEDS_STANDING if is_seated else ("stand_up",)):
        raise StreamsigError(
            f"The performer cannot {cue.label} while {'seated' if is_seated else 'standing'}."
        )
    tempo = rng.uniform(0.88, 1.15) if cue.seconds is None else 1.0
    name, to_side = (
        (swap_sides(cue.label), Posture.mirrored) if cue.side == "left" else (cue.label, Posture.but)
    )
    return [
        (cue.label if is_labelled else NONE, [(tempo * seconds, to_side(key)) for seconds, key in keys])
        for is_labelled, keys in _with_the_right(name, to_side(rest), rng, cue.seconds, track)
    ]


def _with_the_right(
    name: str, rest: Posture, rng: Generator, seconds: float | None, track: Track
) -> list[tuple[bool, list[Key]]]:
    if name == "enter":
        return [(False, [(seconds or rng.uniform(0.5, 1.0), raised(rest, rng))])]
    if name == "leave":
        low = SEATED if rest.pelvis == SEATED.pelvis else STANDING
        down = rest.but(right_wrist=low.right_wrist, right_elbow=low.right_elbow, right_hand=low.right_hand)
        return [(False, [(seconds or rng.uniform(0.5, 1.0), down)])]
    if name == "fidget":
        return [(False, fidgeting(rest, rng, seconds or rng.uniform(3, 6)))]
    if "body" in track and name in ACTIONS:
        return [(True, list(ACTIONS[name](rest, rng, seconds)))]
    preparation, stroke = GESTURES[name](rest, rng, seconds)
    return [(False, preparation), (True, stroke), (False, [(rng.uniform(0.65, 1.0), rest)])]


def demo_script(rng: Generator, track: Track, wanted: Sequence[str] = ()) -> Iterator[Line]:
    """Endless rounds of `DEMO_ACTIONS`, `DEMO_GESTURES` or both, in a changing order and with pauses.

    Other labels among `wanted` that can be performed join them, and lead the first round.
    """
    sets = [[label] * times for label, times in DEMO_SETS.items()]
    actions = [["wave"], ["clap"], ["punch"], ["kick"], ["sit_down", "stand_up"], *sets]
    groups = actions * ("body" in track) + [[label] for label in DEMO_GESTURES if "hands" in track]
    others = set(repertoire(track)).difference(*groups)
    groups = [[label] for label in wanted if label in others] + groups
    for round_ in count():
        for group in rng.permutation(len(groups)) if round_ else range(len(groups)):
            for index, label in enumerate(groups[group]):
                yield rng.uniform(0.3, 0.6) if index and label in DEMO_SETS else rng.uniform(1.5, 2.5)
                side: Side = "left" if round_ and rng.random() < 0.3 else "right"
                if track == "hands":
                    yield from (Cue("enter", side=side), rng.uniform(0.3, 1.0))
                yield Cue(label, side=side)
                if track == "hands" and (side == "left" or rng.random() < 0.3):
                    yield from (rng.uniform(0.3, 1.0), Cue("leave", side=side))
