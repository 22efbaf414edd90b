from pathlib import Path

from PIL import Image

from tests.capture import samples
from tests.capture.samples import FRAMES, csv_rows, lines, motion, save
from tests.commands import run

LABEL = "\x1b[31m[b]$\\x$挥手"


def test_a_model(performer_model, performer_model_path):
    [found] = run("info", performer_model_path, "--json").messages
    assert (found["kind"], found["layout"], found["labels"]) == (
        "model",
        "kinect20",
        list(performer_model.labels),
    )
    assert ", ".join(performer_model.labels[:2]) in run("info", performer_model_path).out


def test_a_model_s_format_is_that_of_its_file():
    paths = [Path(__file__).parents[1] / f"recognition/golden/{name}.ssm" for name in ("fused", "fused-2")]
    assert [run("info", path, "--json").messages[0]["format"] for path in paths] == [1, 2]


def test_a_recording_and_its_picture(tmp_path):
    points = motion("kinect20")
    points[:9, 3] = float("nan")
    path = save(tmp_path / "a.csv", lines(csv_rows(points=points, label=[""] * 6 + [LABEL] * 6)))
    [found] = run("info", path, "--json", "--picture", tmp_path / "a.png").messages
    assert (found["format"], found["frames"], found["fps"]) == ("csv", FRAMES, 25)
    assert (found["missing_joints"], found["spans"]) == ({"head": 0.75}, [[0.24, 0.44, LABEL]])
    assert found["problems"] == ["Mostly out of view: head."]
    assert len(Image.open(tmp_path / "a.png").getcolors(10**6)) > 100
    assert "\\x1b[31m[b]$\\x$挥手" in run("info", path).out


def test_a_data_sets_health(tmp_path):
    for place, seed in [("ann/wave/1", 0), ("ann/wave/2", 1), ("bo/wave/1", 0), ("bo/clap/1", 2)]:
        save(tmp_path / f"{place}.csv", lines(csv_rows(seed=seed)))
    samples.numpy(tmp_path / "bo" / "clap")
    [found] = run("info", tmp_path, "--json").messages
    assert found["labels"]["wave"] == {"clips": 3, "subjects": 2, "seconds": [0.44] * 3}
    assert found["subjects"] == {"ann": {"wave": 2}, "bo": {"clap": 1, "wave": 1}}
    assert (found["frame_rates"], len(found["duplicates"])) == ({"25": 4}, 1)
    assert "--fps" in found["skipped"][0]["reason"]
    assert "Fewer than 3 clips: clap" in run("info", tmp_path).out
    assert "No recording has" in run("info", tmp_path, "--picture", tmp_path / "a.png", "--of", "cy/").err


def test_things_that_are_nothing(tmp_path):
    for path in (
        tmp_path / "absent.csv",
        tmp_path,
        save(tmp_path / "a.ssm", "x"),
        save(tmp_path / "a.xlsx", "x"),
    ):
        outcome = run("info", path)
        assert outcome.status == 2 and str(path) in outcome.err
