import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import streamsig
from streamsig.capture.performer import take
from streamsig.methods.psf.fitting import clips as clip_training
from streamsig.recognition.model_file import save
from streamsig.training.config import load_config
from streamsig.training.task import RunOptions
from streamsig.training.train import train, train_clips

LABELS = ("clap", "kick", "wave")
SMALL = {
    "subposes": [{"size": 2, "level": 1}, {"size": 3, "level": 2, "temporal": False}],
    "joint_paths": {"level": 2},
    "evolution": {"depth": 2},
    "network": {"epochs": 60},
    "stream": {"windows": 2400, "window": 16},
}
JOINTS = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "hip", "wrist", "ankle")]


def config(people=1, joints=JOINTS, **changes):
    return load_config("psf").changed(body={"people": people, "joints": joints}, psf=SMALL | changes)


def takes(seeds, labels=LABELS):
    return [take(label, seed) for label in labels for seed in seeds]


def with_partner(clip, side=1):
    partner = np.broadcast_to(clip.points[:1] + np.float32([1.2 * side, 0, 0]), clip.points.shape)
    return replace(clip, points=np.concatenate([clip.points, partner], axis=1), confidence=None)


def predicted(model, clips):
    return [model.labels[index] for index in model.probabilities(clips).argmax(axis=1)]


def started(model, clip):
    """The `start` events of a take that is streamed with a second of stillness on either side."""
    recognizer = streamsig.Recognizer(model, layout="kinect20")
    frames = np.pad(clip.points, [(30, 30), (0, 0), (0, 0), (0, 0)], mode="edge")
    events = [event for index, points in enumerate(frames) for event in recognizer.push(points, index / 30)]
    return [event for event in events if event.type == "start"]


def test_a_saved_model_labels_clips_and_streams_without_pytorch(tmp_path):
    save(train(takes(range(3)), config()), tmp_path / "psf.ssm")
    model, unseen = streamsig.load(tmp_path / "psf.ssm"), takes([10, 11])
    assert predicted(model, unseen) == [clip.label for clip in unseen]
    assert [[event.label for event in started(model, clip)] for clip in takes([10])] == [[n] for n in LABELS]
    program = (
        "import sys, numpy, streamsig;"
        "recognizer = streamsig.Recognizer(streamsig.load(sys.argv[1]), 'kinect20');"
        "recognizer.push(numpy.random.rand(20, 3), 0.0); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "psf.ssm"], check=True)


def test_two_people_are_one_body_live():
    few = config(
        2, subposes=SMALL["subposes"][:1], evolution={"depth": 1}, stream={"windows": 6000, "window": 16}
    )
    model = train([with_partner(clip) for clip in takes(range(3), ("kick", "wave"))], few)
    events = started(model, with_partner(take("wave", 10)))
    assert [(event.label, {event.person, event.partner}) for event in events] == [("wave", {0, 1})]


def test_two_stages_tell_one_person_from_two_and_then_the_label():
    def scenes(seeds):
        pairs = [with_partner(clip, (-1) ** index) for index, clip in enumerate(takes(seeds, LABELS[:2]))]
        return takes(seeds, LABELS[1:]) + [replace(clip, label=f"{clip.label} at") for clip in pairs]

    stages = {"two_stage": True, "align": True, "order": "movement"}
    model = train_clips(scenes(range(3)), config(2, clip=stages, subposes=[]))
    heads = {head.people: [model.labels[label] for label in head.labels] for head in model.readout.heads}
    assert heads == {1: ["kick", "wave"], 2: ["clap at", "kick at"]}
    assert predicted(model, scenes([10])) == [clip.label for clip in scenes([10])]
    np.testing.assert_allclose(model.probabilities(scenes([10])).sum(axis=1), 1)
    model.readout.check(model.body, 4)


def test_neither_the_backend_nor_free_memory_changes_the_model(monkeypatch):
    def weights(**options):
        quick = config(joints=JOINTS[:4], network={"epochs": 4})
        classifier = train_clips(takes([0]), quick, RunOptions(**options)).readout.heads[0].classifier
        return classifier.weights * classifier.limits[1]

    usual = weights()
    assert np.abs(weights(backend="iisignature") - usual).mean() < 0.01 * np.abs(usual).mean()
    assert np.abs(weights(seed=1) - usual).mean() > 0.1 * np.abs(usual).mean()
    monkeypatch.setattr(clip_training, "spare_memory", lambda *_: 0)
    np.testing.assert_array_equal(weights(), usual)


def test_flipping_never_teaches_that_left_is_right():
    def sides(seed):
        clip = take("wave", seed)
        return [replace(clip, label="wave_right"), replace(clip.mirrored(), label="wave_left")]

    model = train_clips(sides(0) + sides(1), config())
    assert predicted(model, sides(10)) == ["wave_right", "wave_left"]


def test_confidence_alone_can_tell_labels_apart():
    clip = take("wave", 0)
    clips = [
        replace(clip, label=str(sure), confidence=np.full(clip.points.shape[:3], sure)) for sure in (0.4, 1.0)
    ]
    coordinates = {"subposes": [], "joint_paths": {"level": 0}}
    model = train_clips(clips, config(clip={"confidence": True}, network={"epochs": 300}, **coordinates))
    assert predicted(model, clips) == ["0.4", "1.0"]


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"clip": {"two_stage": True}}, "--people 2"),
        ({"clip": {"confidence": True}}, "give no confidence"),
        ({"clip": {"align": True}, "joints": JOINTS[:4]}, "needs the joints right_shoulder, right_hip"),
        ({"joint_paths": {"level": 14}}, "lower `joint_paths.level`"),
        ({"network": {"learning_rate": 100}}, "lower `network.learning_rate`"),
    ],
)
def test_settings_that_cannot_work_name_the_way_out(changes, advice):
    with pytest.raises(streamsig.StreamsigError, match=advice):
        train_clips([replace(clip, confidence=None) for clip in takes([0])], config(**changes))


@pytest.mark.parametrize("library", ["torch", "iisignature"])
def test_a_missing_library_says_how_to_install_it(library, monkeypatch):
    clips = takes([0])
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(streamsig.StreamsigError, match=rf"pip install.*\[{library}\]"):
        train_clips(clips, config(), RunOptions(backend="iisignature"))


def test_a_network_that_diverges_starts_again_more_slowly(caplog):
    model = train_clips(takes(range(3)), config(network={"epochs": 60, "learning_rate": 0.045}))
    assert "diverged" in caplog.text
    assert predicted(model, takes([10])) == list(LABELS)
