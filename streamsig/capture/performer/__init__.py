"""A synthetic performer: a procedurally animated body with fingers. No recorded data is in it."""

from streamsig.capture.performer.actions import ACTIONS
from streamsig.capture.performer.gestures import GESTURES
from streamsig.capture.performer.performance import Performer, improvise, perform, take
from streamsig.capture.performer.script import DEMO_ACTIONS, DEMO_GESTURES, Cue

__all__ = [
    "ACTIONS",
    "DEMO_ACTIONS",
    "DEMO_GESTURES",
    "GESTURES",
    "Cue",
    "Performer",
    "improvise",
    "perform",
    "take",
]
