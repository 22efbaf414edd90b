"""Running recordings through a recognizer."""

from dataclasses import replace

import numpy as np

from streamsig import Recognizer
from streamsig.capture.performer import take


def events(model, recording, **options):
    recognizer = Recognizer(model, **options)
    return [
        event for frame in recording.frames() for event in recognizer.push_frame(frame)
    ] + recognizer.close()


def labels(model, recording, **options):
    return [event.label for event in events(model, recording, **options) if event.type == "start"]


def takes(names, count=3):
    """Takes by performers who are not known to be different people."""
    return [replace(take(name, seed), subject=None) for name in names for seed in range(count)]


def hidden(recording, *parts):
    """Without the joints whose names hold one of these."""
    points = recording.points.copy()
    points[:, :, [any(part in joint for part in parts) for joint in recording.layout.joints]] = np.nan
    return replace(recording, points=points)
