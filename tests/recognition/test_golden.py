"""Stored models must give the same results in every later release. Never regenerate the files.

Each was trained on the synthetic performer's wave, clap and punch, or on its hands' victory, swipes and zoom.
`expected*.json` hold what they gave then.
A number after the name is the format; the others are of format 1.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import streamsig
from streamsig.capture.files import read_recording

GOLDEN = Path(__file__).with_name("golden")
EXPECTED = {
    name: results
    for path in GOLDEN.glob("expected*.json")
    for name, results in json.loads(path.read_text()).items()
}


@pytest.mark.parametrize("method", ["fused", "psf", "glds", "fused-2", "fused-3", "fused-4", "hands-4"])
def test_a_stored_model_gives_its_events_and_clip_scores(method):
    model = streamsig.load(GOLDEN / f"{method}.ssm")
    stream = read_recording(GOLDEN / ("stream.csv" if model.track == "body" else "hands.csv"))
    recognizer = streamsig.Recognizer(model)
    events = [event for frame in stream.frames() for event in recognizer.push_frame(frame)]
    assert len(events) == len(EXPECTED[method]["events"]) > 0
    for event, expected in zip(events, EXPECTED[method]["events"], strict=True):
        assert {name: getattr(event, name) for name in expected} == pytest.approx(expected, abs=0.005)
    np.testing.assert_allclose(
        model.probabilities([stream, stream.between(3, 7)]), EXPECTED[method]["clips"], atol=0.005
    )
