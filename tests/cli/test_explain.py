from dataclasses import replace

import msgspec
import numpy as np
import pytest
from PIL import Image

from streamsig.capture.performer import take
from streamsig.evaluation.explain.ranking import explain
from streamsig.recognition.model_file import save
from streamsig.training.config import load_config
from streamsig.training.train import train, train_clips
from tests.commands import run

SMALL_PSF = {
    "subposes": [{"size": 2, "level": 1}, {"size": 3, "level": 1, "spatial": False}],
    "joint_paths": {"level": 2},
    "evolution": {"level": 1, "lead_lag": 1},
    "network": {"epochs": 60},
}


def test_psf_finds_the_one_joint_and_the_time_that_tell_labels_apart(performer_model):
    clip = take("clap", 0)
    knee, share = clip.layout.index("left_knee"), np.linspace(0, 1, len(clip.times))
    noise = np.random.default_rng(0).normal(0, 0.01, (3, 8, *clip.points.shape))
    clips = []
    for label, axis in enumerate(np.eye(3)):
        for points in clip.points + noise[label]:
            points[:, 0, knee] += 0.3 * (4 * share - 3).clip(0)[:, None] * axis
            clips.append(replace(clip, label=str(label), points=points))
    config = load_config("psf").changed(body={"joints": "auto", "mirror": "never"}, psf=SMALL_PSF)
    trained, variant = train_clips(clips, config), performer_model.variants[0]
    assert trained.body.joints == variant.body.joints
    variants = (msgspec.structs.replace(variant, clip=trained.readout),)
    for explanation in explain(msgspec.structs.replace(performer_model, variants=variants)):
        best = {(r.aspect, r.kind, r.derived): r.groups[0][0] for r in explanation.rankings}
        assert {("pose", "triples", True), ("motion", "triples", False)} < set(best) and len(best) == 6
        assert all(trained.body.joints.index("left_knee") in group for group in best.values())
        assert len(explanation.spans) == 11 and explanation.spans[0.75, 1.0] > explanation.spans[0.0, 0.25]


def test_the_default_model_is_explained_as_json_and_as_text(performer_model_path):
    messages = run("explain", performer_model_path, "--json", "--top", 2).messages
    assert [message["label"] for message in messages] == ["clap", "punch", "wave"]
    for message in messages:
        motion = [group["joints"] for group in message["groups"] if group["aspect"] == "motion"]
        assert [len(joints) for joints in motion] == [1, 1, 2, 2, 3, 3]
        assert np.mean([span["score"] for span in message["spans"]]) == pytest.approx(1, abs=0.01)
    text = run("explain", performer_model_path, "--label", "wave").out
    assert text.startswith("wave\n") and "clap" not in text and "of the clip" in text
    assert " + ".join(messages[2]["groups"][2]["joints"]) in text


def test_track_chooses_the_starter():
    parts = {
        message["label"]: message["part"]
        for message in run("explain", "--track", "body+hands", "--json").messages
    }
    assert (parts["wave"], parts["fist"]) == ("body", "hand")


def test_a_glds_model_is_drawn_and_odd_labels_stay_text(tmp_path):
    names = {"kick": "$\\frac{$ \x1b[31m", "wave": "挥手"}
    takes = [replace(take(action, seed), label=name) for action, name in names.items() for seed in range(2)]
    quick = {"decomposition": "svd", "stream": {"training_steps": 1000, "atoms": 12}}
    save(train(takes, load_config("glds").changed(glds=quick)), tmp_path / "glds.ssm")
    outcome = run("explain", tmp_path / "glds.ssm", "-o", tmp_path / "why.png")
    kick, wave = outcome.out.split("挥手")
    assert "\x1b" not in kick and "right_ankle" in kick and "right_wrist" in wave
    colours = {colour for _, colour in Image.open(tmp_path / "why.png").convert("RGB").getcolors(1 << 24)}
    assert (0xD5, 0x5E, 0x00) in colours


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("--label", "wav"), "Did you mean 'wave'"),
        (("-o", "why.ssm"), "should end in .png"),
        (("--track", "hands"), "chooses a starter"),
    ],
)
def test_mistakes_are_explained(performer_model_path, arguments, advice):
    outcome = run("explain", performer_model_path, *arguments)
    assert outcome.status == 2 and advice in outcome.err
