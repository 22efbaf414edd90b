import numpy as np
import pytest
from msgspec.structs import replace

from streamsig.live.ledger import Gap, Ledger
from streamsig.recognition.messages import Event, PersonState, State
from tests.peers import assert_paired


def story(actions=3, run="a"):
    """What a publisher says about one person's waves, each of which lasts two states."""
    messages = []
    for number in range(actions):
        time = 10.0 * number
        start = Event(
            run=run,
            seq=2 * number,
            type="start",
            id=number,
            stream="cam0",
            person=0,
            time=time,
            label="wave",
            confidence=0.9,
            start=time,
        )
        busy = PersonState(person=0, label="wave", id=number, start=time, scores={"wave": 0.8})
        states = [
            State(run=run, seq=3 * number + n, stream="cam0", time=time + n, people=[busy]) for n in range(3)
        ]
        end = replace(start, seq=2 * number + 1, type="end", time=time + 2, end=time + 2, reason="finished")
        messages += [start, *states[:2], end, replace(states[2], people=[])]
    return messages


def hear(messages, ledger=None):
    ledger = ledger or Ledger()
    return [heard for message in messages for heard in ledger.enter(message, now=0)]


def reasons(heard):
    return [end["reason"] for end in assert_paired(heard)]


def test_without_losses_it_changes_nothing():
    assert hear(story()) == story()


def test_a_lost_end_is_made_up_by_the_next_state():
    messages = story()
    del messages[3]
    heard = hear(messages)
    assert reasons(heard) == ["lost", "finished", "finished"]
    assert [(gap.topic, gap.missed) for gap in heard if isinstance(gap, Gap)] == [("event/cam0/", 1)]


@pytest.mark.parametrize("joins_at", [1, 3])
def test_a_late_subscriber_learns_what_is_going_on(joins_at):
    heard = hear(story()[joins_at:])
    assert (heard[0].type, heard[0].label, heard[0].start) == ("start", "wave", 0)
    assert reasons(heard) == ["finished"] * 3


def test_a_restarted_publisher_ends_the_events_of_the_old_run():
    heard = hear(story()[:2] + story(1, run="b"))
    assert reasons(heard) == ["lost", "finished"]
    assert not any(isinstance(message, Gap) for message in heard)


def test_an_event_given_up_for_lost_does_not_end_again():
    ledger = Ledger()
    heard = hear(story()[:2], ledger)
    assert not list(ledger.expire(now=1))
    heard += [*ledger.expire(now=10), *hear(story()[2:], ledger)]
    assert reasons(heard) == ["lost", "finished", "finished"]


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_whatever_is_lost_each_start_has_one_end(share):
    random, ledger = np.random.default_rng(0), Ledger()
    heard = hear([message for message in story(300) if random.random() > share], ledger)
    assert {"lost", "finished"} == set(reasons([*heard, *ledger.expire(now=10)]))


def test_a_start_that_is_made_up_from_its_end_has_no_count():
    end = replace(story(1)[3], count=7, range=0.8)
    assert [(event.count, event.range) for event in hear([end])] == [(None, None), (7, 0.8)]


def test_each_hand_has_an_open_event_of_its_own_and_loses_it_alone():
    left = replace(story()[0], part="left_hand")
    right = replace(left, seq=1, id=1, part="right_hand")
    busy = PersonState(person=0, part="right_hand", label="wave", id=1, scores={})
    state = State(run="a", stream="cam0", time=1, people=[busy])
    *starts, end, _ = hear([left, right, state])
    assert (starts, end.part, end.reason) == ([left, right], "left_hand", "lost")
    assert hear([state])[0].part == "right_hand"
