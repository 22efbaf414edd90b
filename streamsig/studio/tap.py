"""The studio's sink: pictures go straight to the tabs, and the rest waits for the studio's thread."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from streamsig.live.updates import Update
from streamsig.recognition.messages import PersonState
from streamsig.studio.broadcast import Broadcast


class Tap:
    """Of a feed's streams it follows the first, as the session's takes do."""

    def __init__(self, broadcast: Broadcast) -> None:
        self.updates: deque[Update] = deque()
        """Each with the poses alone as its frame."""
        self._broadcast = broadcast
        self._stream: str | None = None
        self._states: Sequence[PersonState] = ()

    def send(self, update: Update) -> None:
        self._stream = self._stream or (update.stream if update.frame else None)
        if update.stream != self._stream:
            return
        self._states = update.state.people if update.state else self._states
        if update.frame:
            self._broadcast.show_frame(update, self._states)
        if update.gone:
            self._stream, self._states = None, ()
        self.updates.append(replace(update, frame=update.poses))

    def close(self) -> None:
        pass
