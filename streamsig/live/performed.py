"""What a labelled source says is being done, to set beside what is recognized."""

from collections.abc import MutableSequence
from dataclasses import replace

from streamsig.pose.frame import NONE, Frame
from streamsig.pose.recording import Span


def note_performed(spans: MutableSequence[Span], frame: Frame) -> bool:
    """Extend `spans`, pauses included, by the first person's label. Returns whether it is a new one."""
    if not frame.labels:
        return False
    label = frame.labels[0] or NONE
    if spans and spans[-1].label == label and spans[-1].start <= frame.time:
        spans[-1] = replace(spans[-1], end=max(frame.time, spans[-1].end))
        return False
    spans.append(Span(frame.time, frame.time, label))
    return True
