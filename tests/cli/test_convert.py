import numpy as np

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
