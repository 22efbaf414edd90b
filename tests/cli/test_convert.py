import pickle

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.pose.recording import Span
from streamsig.training.datasets import load_dataset
from tests.capture import samples
from tests.capture.samples import FRAMES, csv_rows, lines, save
from tests.commands import run


def content(path):
    return sorted(
        (r.subject or "", r.label or "", np.nansum(r.points), r.spans) for r in load_dataset(path).recordings
    )


def test_it_never_overwrites_unasked(tmp_path):
    source, output = samples.precog(tmp_path), save(tmp_path / "out.csv", "mine")
    refusal = run("convert", source, "-o", output)
    assert (refusal.status, output.read_text()) == (2, "mine") and "--force" in refusal.err
    assert run("convert", source, "-o", output, "--force").status == 0
    assert output.read_text().startswith("time,person,label,pelvis_x,")
    assert "replace the input" in run("convert", output, "-o", output, "--force").err


def test_a_failure_leaves_the_earlier_file(tmp_path):
    source = save(tmp_path / "in.csv", lines(csv_rows()).replace("0.44,", "0.44,x"))
    output = save(tmp_path / "out.csv", "mine")
    assert run("convert", source, "-o", output, "--force").status == 2
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("mine", 2)


def test_a_data_set_comes_out_the_same(tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    samples.msr_action3d(source)
    samples.utkinect(source / "streams")
    samples.sbu(source)
    save(source / "ann" / "wave" / "take.txt", lines(csv_rows(seed=1)))
    save(source / "ann" / "wave" / "take.csv", lines(csv_rows(seed=2)))
    assert len(run("convert", source, "-o", output, "--json").messages) == 5
    assert [row[:3] for row in content(output)] == [row[:3] for row in content(source)]
    assert {path.name for path in (output / "ann" / "wave").iterdir()} == {"take.csv", "take_2.csv"}
    assert (output / "2" / "joints_s02_e01.labels.txt").read_text() == "0.133333\t0.333333\twaveHands\n"


def test_labels_stay_text_in_cells_and_folder_names(tmp_path):
    labels = ["<b>x</b>", "=1+1", "../up", "grüßen", "挥手"]
    clips = [samples.motion("kinect20", seed) for seed in range(len(labels))]
    np.savez(tmp_path / "set.npz", points=clips, labels=labels, fps=25, layout="kinect20")
    assert run("convert", tmp_path / "set.npz", "-o", tmp_path / "out").status == 0
    assert [row[1] for row in content(tmp_path / "out")] == sorted(labels)
    assert {path.name for path in tmp_path.iterdir()} == {"set.npz", "out"}
    assert (tmp_path / "out" / "=1+1" / "set_1.csv").read_text().count(",'=1+1,") == FRAMES


def labelled_pair(folder):
    """Two people in 2D, of whom the second lacks a joint and is labelled twice."""
    points = samples.motion("coco17")[..., :2]
    other = points + np.array([1, 0])
    other[:, 0] = np.nan
    header, *first = csv_rows("coco17", points)
    rows = [
        [*row, name]
        for pair in zip(first, csv_rows("coco17", other)[1:], strict=True)
        for row, name in zip(pair, ("ann", "bo"), strict=True)
    ]
    save(folder / "pair.labels.csv", "start,end,label,person\n0.05,0.2,wave,bo\n0.2,0.4,clap,bo\n")
    return save(folder / "pair.csv", lines([[*header, "person"], *rows]))


@pytest.mark.parametrize(
    ("name", "start"), [("a.npz", b"PK"), ("a.NPZ", b"PK"), ("a.tsv", b"time\t"), ("a.csv", b"time,")]
)
def test_a_recording_comes_back_from_what_its_suffix_names(tmp_path, name, start):
    source = labelled_pair(tmp_path)
    assert run("convert", source, "-o", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    before, after = read_recording(source), read_recording(tmp_path / name)
    assert (after.layout, after.spans) == (
        before.layout,
        (Span(0.05, 0.2, "wave", 1), Span(0.2, 0.4, "clap", 1)),
    )
    np.testing.assert_array_equal(after.times, before.times)
    np.testing.assert_array_equal(after.points, before.points)


def test_labels_by_id_stay_with_their_person_in_the_label_column(tmp_path):
    assert run("convert", labelled_pair(tmp_path), "-o", tmp_path / "a.csv").status == 0
    (tmp_path / "a.labels.csv").unlink()
    assert {span.person for span in read_recording(tmp_path / "a.csv").spans} == {1}


def test_arrays_are_not_written_beside_a_label_file_that_names_ids(tmp_path):
    refusal = run("convert", labelled_pair(tmp_path), "-o", tmp_path / "pair.npz")
    assert refusal.status == 2 and "Move it away" in refusal.err


def test_a_pickle_holds_clips_as_pyskl_documents_them(tmp_path):
    source = labelled_pair(tmp_path)
    assert run("convert", source, "-o", tmp_path / "a.pkl").status == 0
    content = pickle.loads((tmp_path / "a.pkl").read_bytes())
    wave, clap = content["annotations"]
    assert content["split"] == {"train": [wave["frame_dir"], clap["frame_dir"]]}
    assert (clap["label"], wave["label"], wave["total_frames"], wave["keypoint"].shape) == (
        0,
        1,
        4,
        (1, 4, 17, 2),
    )
    assert wave["keypoint_score"][0, 0, :2].tolist() == [0, 1] and not wave["keypoint"][0, :, 0].any()
    np.testing.assert_array_equal(wave["keypoint"][0, :, 1:], -read_recording(source).points[2:6, 1, 1:])


@pytest.mark.parametrize("name", ["set.npz", "set.pkl"])
def test_a_data_set_fits_into_one_file(tmp_path, name):
    for seed, place in enumerate(["ann/wave", "ann/clap", "bo/wave"]):
        save(tmp_path / "in" / place / "1.csv", lines(csv_rows(seed=seed)[: FRAMES - seed]))
    assert len(run("convert", tmp_path / "in", "-o", tmp_path / name, "--json").messages) == 3
    assert content(tmp_path / name) == content(tmp_path / "in")
    assert "--force" in run("convert", tmp_path / "in", "-o", tmp_path / name).err
    assert "a folder" in run("convert", tmp_path / "in", "-o", tmp_path / "set.csv").err


@pytest.mark.parametrize("name", ["a.npy", "a.bvh", "a.json"])
def test_a_suffix_that_cannot_be_written_is_refused(tmp_path, name):
    refusal = run("convert", samples.own_csv(tmp_path), "-o", tmp_path / name)
    assert refusal.status == 2 and ".csv, .npz or .pkl" in refusal.err and not (tmp_path / name).exists()


def test_a_data_set_keeps_its_labels_settings_and_replaces_no_others(tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    for seed in range(2):
        save(source / "wave" / f"{seed}.csv", lines(csv_rows(seed=seed)))
    save(source / "labels.toml", "wave.either_hand = true\n")
    mine = save(output / "labels.toml", "wave.sensitivity = 0.7\n")
    assert "has other settings" in run("convert", source, "-o", output).err
    assert (list(output.iterdir()), mine.read_text()) == ([mine], "wave.sensitivity = 0.7\n")
    assert run("convert", source, "-o", output, "--force").status == 0
    assert load_dataset(output).settings["wave"].either_hand
    assert "cannot hold the settings" in run("convert", source, "-o", tmp_path / "all.npz").err
