from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.performer import Cue, perform, take
from streamsig.pose.recording import Span
from streamsig.training.config import Config
from streamsig.training.fused.stages import choose_timing, staged_targets
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.task import RunOptions
from streamsig.training.train import train
from tests.streams import events, takes

QUICK = Config().changed(rehearsal={"effort": 0.5})


def rehearsed(recordings):
    task = prepare(recordings, QUICK, RunOptions())
    episodes = rehearse(task, False)
    return task, episodes, choose_timing(task, episodes)


def with_instants(stream, instants):
    return replace(stream, spans=tuple(Span(time - 0.2, time + 0.2, label) for time, label in instants))


def halfway(seed):
    stream = perform([cue for label in ["punch", "kick"] * 3 for cue in (1.0, label)] + [1.0], seed)
    return with_instants(stream, [((span.start + span.end) / 2, span.label) for span in stream.spans])


def test_motions_have_a_build_up_that_leads_into_them_and_held_poses_have_none():
    poses = [replace(take(Cue("hands_up", 4), seed).between(1, 4), subject=None) for seed in range(3)]
    task, episodes, timing = rehearsed(poses + takes(["clap"]))
    assert [task.labels[label] for label in timing.labels] == ["clap"]
    targets = np.concatenate([staged_targets(task, timing, episode) for episode in episodes])
    assert set(targets[1:][targets[:-1] == 3].tolist()) == {3, task.labels.index("clap")}


def test_labelled_spans_have_no_build_up():
    assert rehearsed([perform([1.0, "punch", 1.0, "kick", 1.0], seed) for seed in range(2)])[2] is None


def test_instants_close_together_each_keep_both_stages():
    stream = with_instants(perform([1.0, "wave", 1.0], 0), [(2.0, "tap"), (2.55, "tap")])
    task, episodes, timing = rehearsed([stream])
    targets = staged_targets(task, timing, episodes[0])
    assert targets[np.flatnonzero(np.diff(targets)) + 1].tolist() == [2, 0, 2, 0, 1]


def test_a_labelled_instant_is_announced_at_that_instant():
    model, stream = train([halfway(seed) for seed in range(4)], QUICK), halfway(7)
    starts = events(model, stream)[::2]
    assert [event.label for event in starts] == [span.label for span in stream.spans]
    assert [event.time for event in starts] == pytest.approx([s.start + 0.2 for s in stream.spans], abs=0.2)


def test_an_instant_takes_no_steps_from_another_label_and_a_long_span_stays_whole():
    spans = Span(0.5, 1.9, "hold"), Span(1.95, 2.05, "tap"), Span(2.1, 3, "hold"), Span(3.5, 4.6, "tap")
    streams = [replace(perform([1.0, "wave", 3.0], 0), spans=(*spans, Span(5, 5.1, "tap")))]
    task, episodes, timing = rehearsed(streams)
    before, after = episodes[0].targets, staged_targets(task, timing, episodes[0])
    kept = (before == 0) | (abs(episodes[0].times - 4) < 0.5)
    np.testing.assert_array_equal(after[kept], before[kept])
    assert 3 in after


def test_a_burst_of_instants_gives_an_event_each():
    def burst(seed):
        stream = perform([cue for _ in range(3) for cue in (2.0, *["punch"] * 4)] + [2.0], seed)
        pace = np.median(np.diff([span.start for span in stream.spans])) / 0.7
        instants = [((span.start + span.end) / 2 / pace, "punch") for span in stream.spans]
        return with_instants(replace(stream, times=stream.times / pace), instants)

    assert len(events(train([burst(seed) for seed in range(4)], QUICK), burst(7))) == 2 * 12
