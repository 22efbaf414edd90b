from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.performer import Cue, perform, take
from streamsig.pose.recording import Span
from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.targets import AFTERMATH, HELD_PHASE, UNSURE, Episode, without_fold
from streamsig.training.task import RunOptions
from streamsig.training.train import train
from tests.streams import events, takes

QUICK = Config().changed(rehearsal={"effort": 0.5})


def rehearsed(recordings):
    task = prepare(recordings, QUICK, RunOptions())
    return task, rehearse(task, False)


def as_recorded(stream):
    """The targets and phases of a stream that is kept whole, as it is among three."""
    _, rehearsal = rehearsed([replace(stream) for _ in range(3)])
    episode = next(episode for episode in rehearsal.episodes if episode.recorded and episode.spans)
    return episode.targets, episode.phases


def with_instants(stream, instants):
    return replace(stream, spans=tuple(Span(time - 0.2, time + 0.2, label) for time, label in instants))


def halfway(seed):
    stream = perform([cue for label in ["punch", "kick"] * 3 for cue in (1.0, label)] + [1.0], seed)
    return with_instants(stream, [((span.start + span.end) / 2, span.label) for span in stream.spans])


def test_a_motion_passes_through_its_phases_and_a_held_pose_has_one():
    poses = [replace(take(Cue("hands_up", 4), seed).between(1, 4), subject=None) for seed in range(3)]
    task, rehearsal = rehearsed(poses + takes(["punch"]))
    for movement in rehearsal.movements:
        if task.labels[movement.label] == "hands_up":
            assert set(movement.phases) == {HELD_PHASE}
        else:
            assert (np.diff(movement.phases) > 0).all()
            assert movement.phases[[0, -1]] == pytest.approx([0, 1])


def test_an_example_teaches_the_same_whatever_else_is_in_the_folder():
    def phases(recordings):
        task, rehearsal = rehearsed(recordings)
        return sorted(m.phases.tolist() for m in rehearsal.movements if task.labels[m.label] == "swipe_left")

    alone, mixed = phases(takes(["swipe_left"])), phases([*takes(["swipe_left"]), halfway(0)])
    for first, second in zip(alone, mixed, strict=True):
        assert first == pytest.approx(second, abs=0.02)


def test_a_span_runs_through_all_phases_and_its_aftermath_follows():
    stream = perform([1.0, "punch", 2.0], 0)
    targets, phases = as_recorded(stream)
    first, last = (round(15 * time) for time in (stream.spans[0].start, stream.spans[0].end))
    assert phases[[first, last]] == pytest.approx([0, 1])
    assert (targets[first - 1], targets[last + 5], phases[last + 5], targets[-1]) == (1, 0, AFTERMATH, 1)


def test_instants_close_together_each_pass_the_middle_phase():
    _, phases = as_recorded(with_instants(perform([1.0, "wave", 1.0], 0), [(2.0, "tap"), (2.55, "tap")]))
    passed = np.flatnonzero((phases[:-1] < 0.5) & (phases[1:] >= 0.5)) + 1
    assert passed / 15 == pytest.approx([2.0, 2.55], abs=0.07)


def test_a_fold_is_held_out_unless_it_has_a_label_to_itself():
    def episode(fold, *targets):
        return Episode(np.empty(0), np.array(targets), np.zeros(len(targets)), (), fold)

    first, second = without_fold([episode(0, 0, 1, 2), episode(1, 1, 2)], 0)
    assert (first.targets.tolist(), second.targets.tolist()) == ([0, UNSURE, UNSURE], [1, 2])


def test_a_labelled_instant_is_announced_at_that_instant():
    model, stream = train([halfway(seed) for seed in range(4)], QUICK), halfway(7)
    starts = events(model, stream)[::2]
    assert [event.label for event in starts] == [span.label for span in stream.spans]
    assert [event.time for event in starts] == pytest.approx([s.start + 0.2 for s in stream.spans], abs=0.2)


def test_an_instant_takes_no_steps_from_another_label_and_a_long_span_stays_whole():
    spans = Span(0.5, 1.9, "hold"), Span(1.95, 2.05, "tap"), Span(2.1, 3, "hold"), Span(3.5, 4.6, "tap")
    targets, _ = as_recorded(replace(perform([1.0, "wave", 3.0], 0), spans=(*spans, Span(5, 5.1, "tap"))))
    for span in spans:
        inside = targets[int(np.ceil(15 * span.start)) : int(15 * span.end) + 1]
        assert set(inside) == {["hold", "tap"].index(span.label)}


def test_a_burst_of_instants_gives_an_event_each():
    def burst(seed):
        stream = perform([cue for _ in range(3) for cue in (2.0, *["punch"] * 4)] + [2.0], seed)
        pace = np.median(np.diff([span.start for span in stream.spans])) / 0.7
        instants = [((span.start + span.end) / 2 / pace, "punch") for span in stream.spans]
        return with_instants(replace(stream, times=stream.times / pace), instants)

    assert len(events(train([burst(seed) for seed in range(4)], QUICK), burst(7))) == 2 * 12
