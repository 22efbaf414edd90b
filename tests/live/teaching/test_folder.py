import pytest

from streamsig.capture.performer import take
from streamsig.errors import StreamsigError
from streamsig.live.teaching.folder import TakeFolder
from streamsig.training.datasets import load_dataset


def frames(seed=0):
    return list(take("punch", seed, fps=10).frames())


def test_any_label_stays_text_and_inside_the_folder(tmp_path):
    labels = ["<b>x</b>", "=1+1", "../up", "grüßen", "挥手", "..", ".hidden", "CON", "50%25"]
    folder = TakeFolder(tmp_path / "set", labels)
    paths = [folder.save(label, frames(seed)) for seed, label in enumerate(labels)]
    assert {path.resolve().parent.parent for path in paths} == {(tmp_path / "set").resolve()}
    assert sorted(clip.label for clip in load_dataset(tmp_path / "set").recordings) == sorted(labels)


def test_takes_are_added_after_those_that_are_there(tmp_path):
    (tmp_path / "wave").mkdir()
    (tmp_path / "wave/take_007.csv").write_text("mine")
    assert TakeFolder(tmp_path, ["wave"]).save("wave", frames()).name == "take_008.csv"
    assert (tmp_path / "wave/take_007.csv").read_text() == "mine"


def test_a_subject_gets_a_folder_of_their_own(tmp_path):
    for seed, subject in enumerate(["one", "../two"]):
        TakeFolder(tmp_path, ["wave"], subject).save("wave", frames(seed))
    assert {clip.subject for clip in load_dataset(tmp_path).recordings} == {"one", "../two"}


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "A"], "only in case"),
        (["Wave"], "only in case"),
        (["挥" * 99], "too long"),
        (["notes"], "is a file"),
    ],
)
def test_labels_that_cannot_have_a_folder_are_refused_at_once(tmp_path, labels, message):
    (tmp_path / "wave").mkdir()
    (tmp_path / "notes").touch()
    with pytest.raises(StreamsigError, match=message):
        TakeFolder(tmp_path, labels)
