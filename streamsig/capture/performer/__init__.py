"""A synthetic performer: a procedurally animated kinect20 skeleton, in metres. No recorded data is in it."""

from streamsig.capture.performer.actions import ACTIONS, Cue
from streamsig.capture.performer.stage import DEMO_ACTIONS, improvise, perform, take

__all__ = ["ACTIONS", "DEMO_ACTIONS", "Cue", "improvise", "perform", "take"]
