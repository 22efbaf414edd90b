import shutil

import numpy as np
import pytest

from streamsig.capture.names import to_folder_name
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.training.datasets import load_dataset
from tests.capture import samples
from tests.capture.samples import FRAMES, csv_rows, lines, motion, save


def take(path, seed, **keywords):
    return save(path, lines(csv_rows(seed=seed, **keywords)))


def sorting(dataset):
    return [(recording.subject, recording.label) for recording in dataset.recordings]


def test_folders_give_labels_and_subjects(tmp_path):
    places = ["ann/wave", "ann/None", f"bo/{to_folder_name('../up')}", "挥手"]
    for seed, place in enumerate(places):
        take(tmp_path / place / "1.csv", seed)
    assert sorting(load_dataset(tmp_path)) == [
        ("ann", "none"),
        ("ann", "wave"),
        ("bo", "../up"),
        (None, "挥手"),
    ]


def test_what_cannot_be_used_is_left_out_with_its_reason(tmp_path, caplog):
    folder = tmp_path / "wave"
    shutil.copy(take(folder / "good.csv", 0), folder / "twin.csv")
    save(folder / "empty.csv", "")
    take(folder / "zeros.csv", 0, points=0 * motion("kinect20"))
    take(folder / "single.csv", 0, points=motion("kinect20")[:1])
    save(folder / "broken.csv", lines(csv_rows(seed=1)).replace("0.12,", "0.12,x"))
    save(folder / ".DS_Store", "\0")
    save(tmp_path / "README.md", "# Takes")
    save(tmp_path / "lost.labels.csv", "start,end,label\n")
    take(tmp_path / "loose.csv", 2)
    dataset = load_dataset(tmp_path)
    assert [recording.name for recording in dataset.recordings] == [str(folder / "good.csv")]
    reasons = {"twin": "a duplicate", "empty": "it is empty", "zeros": "nobody", "single": "a single frame"}
    for name, reason in (
        reasons | {"broken": "line 5", "loose": "it has no label", "labels": "labels, but"}
    ).items():
        assert f"{name}.csv: {reason}" in caplog.text
    assert ".DS_Store: a hidden file" in caplog.text and "README.md: not a recording" in caplog.text


def test_nothing_usable_and_no_such_folder(tmp_path):
    with pytest.raises(StreamsigError, match="<label>/<take>"):
        load_dataset(tmp_path)
    with pytest.raises(StreamsigError, match="no file"):
        load_dataset(tmp_path / "absent")


def test_a_copy_under_another_subject_stays_for_evaluate_to_find(tmp_path, caplog):
    for place in ("ann/wave", "bo/Wave"):
        take(tmp_path / place / "1.csv", 0)
    assert len(load_dataset(tmp_path).recordings) == 2
    assert "duplicates" in caplog.text and "look like one" in caplog.text


def test_a_copy_under_another_label_is_questioned(tmp_path, caplog):
    for label in ("clap", "wave"):
        take(tmp_path / label / "1.csv", 0)
    assert sorting(load_dataset(tmp_path)) == [(None, "clap")]
    assert caplog.messages[-1].endswith("which has another label. Is that one right?")


def test_formats_mix_and_options_reach_only_those_that_need_them(tmp_path):
    samples.msr_action3d(tmp_path / "a")
    samples.openpose(tmp_path / "b")
    samples.azure_kinect(tmp_path / "c")
    with pytest.raises(StreamsigError, match="--fps"):
        load_dataset(tmp_path)
    dataset = load_dataset(tmp_path, ReadOptions(fps=50, layout="body25"))
    found = [(r.label, r.layout.name, round(1 / np.diff(r.times)[0])) for r in dataset.recordings]
    assert (found, dataset.kind) == (
        [("a", "kinect20", 15), ("b", "body25", 50), ("c", "azure32", 25)],
        "own",
    )


@pytest.mark.parametrize(
    ("folder", "labels", "kind"),
    [
        ("", ["high_arm_wave", "hammer"], "msr_action3d"),
        ("mine", ["high_arm_wave", "hammer"], "msr_action3d"),
        ("person{subject}", ["high_arm_wave", "hammer"], "msr_action3d"),
        ("move{action}", ["move1", "move3"], "own"),
        ("person{subject}/move{action}", ["move1", "move3"], "own"),
    ],
)
def test_files_copied_out_of_a_public_set(tmp_path, folder, labels, kind):
    for action in (1, 3):
        for subject in (1, 2):
            place = tmp_path / folder.format(action=action, subject=subject)
            samples.msr_action3d(place, f"a0{action}_s0{subject}_e01_skeleton3D.txt", 10 * action + subject)
    dataset = load_dataset(tmp_path)
    assert set(sorting(dataset)) == {(subject, label) for subject in "12" for label in labels}
    assert dataset.kind == kind


@pytest.mark.parametrize("name", ["precog", "msrc12", "utkinect", "nucla", "sbu", "jhmdb", "ntu", "mhad"])
def test_public_sets_are_known_as_folders_and_as_single_files(tmp_path, name):
    path = samples.SAMPLES[name].write(tmp_path)
    for dataset in (load_dataset(tmp_path), load_dataset(path)):
        assert (dataset.kind, dataset.skipped) == (name, ())
        assert [clip.label for clip in dataset.recordings[0].clips()] == [samples.SAMPLES[name].label]


def test_streams_keep_their_own_labels(tmp_path):
    take(tmp_path / "ann" / "1.csv", 0, label=[""] * 6 + ["wave"] * 6)
    take(tmp_path / "ann" / "forgotten.csv", 1)
    take(tmp_path / "bo" / "idle.csv", 2, label=[""] * FRAMES)
    take(tmp_path / "cy" / "1.csv", 3)
    save(tmp_path / "cy" / "1.labels.csv", "start,end,label\n0.1,0.3,clap\n")
    dataset = load_dataset(tmp_path)
    found = [(r.subject, r.label, [span.label for span in r.spans]) for r in dataset.recordings]
    assert found == [("ann", None, ["wave"]), ("bo", None, []), ("cy", None, ["clap"])]
    assert [entry.name for entry in dataset.skipped] == [str(tmp_path / "ann" / "forgotten.csv")]


@pytest.mark.parametrize("label", ["wave", "Wave", "clap", "other"])
def test_a_label_file_among_takes_leaves_the_others_as_they_are(tmp_path, label):
    for seed, place in enumerate(["clap/1", "clap/2", "wave/1", "wave/2"]):
        take(tmp_path / f"{place}.csv", seed)
    save(tmp_path / "wave" / "2.labels.csv", f"start,end,label\n0.1,0.3,{label}\n")
    save(tmp_path / "labels.toml", "")
    dataset = load_dataset(tmp_path)
    assert sorting(dataset) == [(None, "clap"), (None, "clap"), (None, "wave"), (None, None)]
    assert (dataset.recordings[3].spans[0].label, dataset.skipped) == (label, ())


def test_folders_of_frames_are_takes_and_numbered_arrays_are_not_frames(tmp_path):
    samples.numpy_frames(tmp_path / "hello")
    for seed in range(2):
        np.save(save(tmp_path / "wave" / f"{seed}.npy", ""), motion("kinect20", seed))
    dataset = load_dataset(tmp_path, ReadOptions(fps=25))
    assert [(r.label, len(r.times)) for r in dataset.recordings] == [
        ("hello", FRAMES),
        *[("wave", FRAMES)] * 2,
    ]
