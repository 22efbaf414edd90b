"""Messages on standard output."""

from streamsig.live.printing import print_message
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Message


class PrintSink(BackgroundSink[Message]):
    """Prints a line for each event, and with `states` for each state."""

    def __init__(self, as_json: bool = False, states: bool = False) -> None:
        self._as_json, self._states = as_json, states
        super().__init__("standard output")

    def select(self, update: Update) -> None:
        for event in update.events:
            self.put(event, vital=True)
        if self._states and update.state:
            self.put(update.state)

    def write(self, message: Message) -> None:
        print_message(message, self._as_json)
