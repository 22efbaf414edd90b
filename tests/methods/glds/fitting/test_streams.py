import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from streamsig.capture.performer import Cue, perform, take
from streamsig.errors import StreamsigError
from streamsig.evaluation.outcomes import replay
from streamsig.pose.conditioner import condition_stream
from streamsig.recognition.model_file import load, save
from streamsig.training.config import load_config
from streamsig.training.matching import Overlap
from streamsig.training.train import train

LABELS = ("wave", "clap", "punch", "hands_up")
TAKES = [take(label, seed) for label in LABELS for seed in range(3)]
SCRIPT = [2.0, "wave", 3.0, "punch", 3.0, "clap", 3.0, Cue("hands_up", seconds=3), 3.0]


def trained(takes=TAKES, **keys):
    stream = {"training_steps": 6000, "atoms": 40} | keys.pop("stream", {})
    return train(takes, load_config("glds").changed(glds={**keys, "stream": stream}))


def detected(model, script):
    return [found.label for found, _ in replay(model, perform(script, 0), Overlap(0.25)).verdicts]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """One that has been through a file."""
    save(trained(), path := tmp_path_factory.mktemp("glds") / "model.ssm")
    return load(path)


def test_each_action_of_a_stream_is_one_event(model):
    assert detected(model, SCRIPT) == ["wave", "punch", "clap", "hands_up"]


def test_a_pose_taught_without_its_transition_is_one_event_for_as_long_as_it_is_held():
    def held(seed, seconds):
        pose = perform([1.0, Cue("hands_up", seconds=seconds + 1.5), 1.0], seed).between(2.2, 2.2 + seconds)
        return dataclasses.replace(pose, label="hands_up", spans=None)

    model = trained(TAKES[:9] + [held(seed, 2.5) for seed in range(3)], extra=[])
    for seed in range(10, 14):
        [(found, _)] = replay(model, held(seed, 6), Overlap(0.25)).verdicts
        assert found.label == "hands_up" and found.end - found.start > 5


def test_jitter_raises_no_event(model):
    assert detected(model, [120.0]) == []


def test_the_stored_clip_read_out_labels_takes(model):
    given = model.probabilities([take(label, 50) for label in model.labels]).argmax(axis=1)
    assert given.tolist() == [0, 1, 2, 3]


def test_people_scored_together_step_by_step_get_the_scores_of_training(model):
    variant = model.variants[0]
    poses = condition_stream(variant.body, variant.body.adapt(perform(SCRIPT, 1)))[1]
    scorer = variant.stream.scorer(variant.body)
    scorer.reset(0)
    whole = scorer.step(np.zeros(len(poses), int), poses)
    scorer.reset(0)
    scorer.reset(1)
    stepped = [scorer.step(np.array([1, 0]), pair)[1] for pair in np.stack([poses[::-1], poses], axis=1)]
    np.testing.assert_allclose(stepped, whole, atol=1e-4)


@pytest.mark.parametrize(
    "keys",
    [{"representation": "2JP"}, {"representation": "4RB", "ranks": [8, 4, 2], "stream": {"windows": [12]}}],
    ids=str,
)
def test_other_tensors_run_live(keys):
    assert "wave" in detected(trained(extra=[], **keys), SCRIPT[:3])


def test_read_outs_that_do_not_fit_together_are_refused(model):
    body, clip, stream = (getattr(model.variants[0], name) for name in ("body", "clip", "stream"))
    window, dictionary = stream.windows[0], clip.dictionaries[0]
    for damaged in (
        replace(stream, weights=stream.weights[1:]),
        replace(stream, windows=(replace(window, atoms=window.atoms[..., 1:]), *stream.windows[1:])),
        replace(clip, dictionaries=clip.dictionaries[1:]),
        replace(clip, dictionaries=(replace(dictionary, gram=dictionary.gram[1:]), *clip.dictionaries[1:])),
    ):
        with pytest.raises(StreamsigError, match="do not fit together"):
            damaged.check(body, len(stream.bias) if isinstance(damaged, type(stream)) else len(LABELS))
