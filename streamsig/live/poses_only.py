"""What stands in for a recognizer in a session with no model."""

from streamsig.pose.frame import NONE, Frame
from streamsig.pose.observer import Observer
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.messages import Event, PersonState, Reason, State


class PosesOnly(BaseRecognizer):
    """Numbers the people of one stream, and raises no event."""

    def push_frame(self, frame: Frame) -> list[Event]:
        self._observe(frame)
        self.stepped = True
        return []

    def state(self) -> State:
        numbers = [person for person in self.persons if person is not None]
        people = [PersonState(person=person, label=NONE, id=None, scores={NONE: 1.0}) for person in numbers]
        return State(stream=self.stream, time=self.time or 0.0, people=people)

    def close(self, reason: Reason = "stopped") -> list[Event]:
        self._observer, self.persons = Observer(), []
        return []
