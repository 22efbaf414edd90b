"""From a recognizer's messages to sets."""

from streamsig.counting.taught import taught_sets
from streamsig.recognition.messages import Event, PersonState, State


def end(start, stop, count, label="squat", person=0, reach=1.0):
    fields = {"stream": "cam0", "person": person, "label": label, "confidence": 1, "count": count}
    return Event(type="end", id=0, time=stop, start=start, end=stop, reason="finished", range=reach, **fields)


def state(time, **counts):
    person = PersonState(person=0, label="none", id=None, scores={}, counts=counts)
    return State(stream="cam0", time=time, people=[person])


def bounds(*messages):
    return [[(it.start, it.end) for it in found.repetitions] for found in taught_sets(messages)]


def test_a_rising_count_is_a_repetition_and_an_unchanged_one_was_given_up():
    messages = end(0, 1, 0), end(1, 2, 1), state(2, squat=1), end(2, 3, 1), end(3, 4, 2), state(4, squat=2)
    assert bounds(*messages) == [[(1, 2), (3, 4)]]


def test_a_count_that_starts_again_is_a_new_set():
    assert bounds(end(0, 1, 1), end(1, 2, 2), end(9, 10, 1)) == [[(0, 1), (1, 2)], [(9, 10)]]
    assert bounds(end(0, 1, 1), state(8, squat=0), end(9, 10, 1)) == [[(0, 1)], [(9, 10)]]


def test_a_long_event_is_cut_where_its_cycles_completed():
    messages = (
        state(1, wave=1),
        state(1.2, wave=1),
        state(1.5, wave=2),
        state(2, wave=3),
        end(0, 3, 3, "wave"),
    )
    assert bounds(*messages) == [[(0, 1), (1, 1.5), (1.5, 3)]]
    assert bounds(end(0, 3, 3, "wave")) == [[(0, 1), (1, 2), (2, 3)]]


def test_labels_and_people_are_counted_apart():
    sets = taught_sets([end(0, 1, 1), end(0, 1, 1, person=1), end(1, 2, 1, "=1+1"), end(2, 3, 2, reach=0.8)])
    assert [(it.person, it.label, it.count, it.range) for it in sets] == [
        (0, "squat", 2, 0.9),
        (1, "squat", 1, 1),
        (0, "=1+1", 1, 1),
    ]


def test_an_event_that_is_recognized_late_resumes_its_set():
    messages = end(0, 1, 1), end(1, 2, 2), state(6, squat=0), state(6.2, squat=2), end(5.9, 7, 3)
    assert bounds(*messages) == [[(0, 1), (1, 2), (5.9, 7)]]


def test_the_end_overrules_the_states_of_its_event():
    assert bounds(end(0, 1, 1), state(2, squat=2), state(3, squat=3), end(1, 4, 2)) == [[(0, 1), (1, 4)]]
