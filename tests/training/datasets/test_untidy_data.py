"""Untidy files, through the commands that users run on them."""

import shutil
from dataclasses import replace

import numpy as np

from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from tests.capture.samples import save
from tests.commands import run


def write(path, recording):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_recording(path, recording.frames())
    return path


def behind_a_chair(recording):
    """The chair is tracked as a small, jittering body, and comes first."""
    chair = 0.6 * recording.points[:1] + np.random.default_rng(0).normal(
        [1, 0, 1], 0.005, recording.points.shape
    )
    return replace(recording, points=np.concatenate([chair, recording.points], axis=1), confidence=None)


def test_training_goes_on_past_bad_clips_and_uses_the_person_who_moves(tmp_path):
    folder, labels = tmp_path / "takes", ["wave", "clap"]
    for label in labels:
        for seed in range(3):
            write(folder / label / f"{seed}.csv", behind_a_chair(take(label, seed)))
    wave = take("wave", 5)
    shutil.copy(folder / "wave" / "0.csv", folder / "wave" / "twin.csv")
    write(folder / "wave" / "zeros.csv", replace(wave, points=0 * wave.points))
    write(folder / "wave" / "single.csv", wave.select(slice(1)))
    for name in ("wave/empty.csv", "wave/.DS_Store", "README.md"):
        save(folder / name, "")

    training = run("train", folder, "-o", model := tmp_path / "model.ssm")
    assert training.status == 0
    for name in ("twin.csv", "zeros.csv", "single.csv", "empty.csv", ".DS_Store", "README.md"):
        assert f"{name}: " in training.err
    clips = [write(tmp_path / f"{label}.csv", behind_a_chair(take(label, 9))) for label in labels]
    clips += [write(tmp_path / f"{label}_alone.csv", take(label, 9)) for label in labels]
    assert [
        line["label"] for line in run("predict", *clips, "--model", model, "--json").messages
    ] == labels * 2
