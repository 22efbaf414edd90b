"""Pressing a key when an action starts, in whichever program has the focus."""

import math
import re
from collections.abc import Mapping
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from streamsig.errors import StreamsigError, suggestion
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update


class KeySink(BackgroundSink[list[Any]]):
    """Taps each label's key, such as `right`, `b` or `ctrl+page_down`.

    An action that was under way while a take was being recorded presses nothing.
    """

    limit = 10

    def __init__(self, keys: Mapping[str, str]) -> None:
        keyboard = _keyboard()
        self._chords = {label: _chord(text, keyboard) for label, text in keys.items()}
        self._keyboard, self._recorded_until = keyboard.Controller(), dict[str, float]()
        super().__init__("the keyboard")

    def select(self, update: Update) -> None:
        if update.recording and update.frame:
            self._recorded_until[update.stream] = update.frame.time
        until = self._recorded_until.get(update.stream, -math.inf)
        for event in () if update.recording else update.events:
            if (
                event.type == "start"
                and event.label in self._chords
                and not event.start <= until < event.time
            ):
                self.put(self._chords[event.label])
        if update.gone:
            self._recorded_until.pop(update.stream, None)

    def write(self, chord: list[Any]) -> None:
        with self._keyboard.pressed(*chord[:-1]):
            self._keyboard.tap(chord[-1])

    def finish(self) -> None:
        del self._keyboard  # which closes its connection to the display


def _keyboard() -> ModuleType:
    if find_spec("pynput") is None:
        raise StreamsigError("Pressing keys needs a library. Run: pip install 'streamsig[keys]'")
    try:
        from pynput import keyboard
    except ImportError as error:
        raise StreamsigError("Keys cannot be pressed without a desktop. On Linux, check DISPLAY.") from error
    return keyboard


def _chord(text: str, keyboard: ModuleType) -> list[Any]:
    """The keys to hold, and last the one to tap."""
    names, named = re.split(r"(?<=[^+])\+(?=.)", text), keyboard.Key.__members__
    for name in names:
        if not ((len(name) == 1 and name.isprintable()) or name.lower() in named):
            raise StreamsigError(f"There is no key {name!r}. {suggestion(name, named)}")
    return [named.get(name.lower(), name) for name in names]
