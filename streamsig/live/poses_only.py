"""What stands in for a recognizer in a session with no model."""

from streamsig.pose.frame import NONE, Frame
from streamsig.pose.observer import Observer
from streamsig.recognition.diagnosis import Diagnosis
from streamsig.recognition.messages import Event, PersonState, State


class PosesOnly:
    """Numbers the people of one stream, and raises no event."""

    stepped = True

    def __init__(self, stream: str) -> None:
        self.stream, self.diagnosis = stream, Diagnosis()
        self.persons: list[int | None] = []
        self._observer = Observer()

    @property
    def time(self) -> float | None:
        return self._observer.clock.now

    def check(self, frame: Frame) -> None:
        """Any frame will do."""

    def push_frame(self, frame: Frame) -> list[Event]:
        self.diagnosis.check(self.stream, frame, observation := self._observer.observe(frame))
        self.persons = observation.persons
        return []

    def state(self) -> State:
        numbers = [person for person in self.persons if person is not None]
        people = [PersonState(person=person, label=NONE, id=None, scores={NONE: 1.0}) for person in numbers]
        return State(stream=self.stream, time=self.time or 0.0, people=people)

    def close(self) -> list[Event]:
        self._observer, self.persons = Observer(), []
        return []
