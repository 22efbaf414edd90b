import os
from pathlib import Path

import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.labels import labels_beside
from streamsig.capture.performer import perform, take
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Span
from streamsig.studio.library import Library
from streamsig.training.datasets import load_dataset
from tests.studios import with_takes

WAVE = list(take("wave", 9).frames())
SETTINGS = "# my note\n[wave]\nsensitivity = 0.7  # it was missed\n"


def content(folder):
    """Everything but the trash."""
    paths = (path for path in folder.rglob("*") if ".trash" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def library(tmp_path):
    folder = with_takes(tmp_path / "gestures", ["wave", "clap"], 2)
    with_takes(folder / "second person", ["wave"], 1)
    write_recording(folder / "session.csv", perform([1.0, "wave", 1.0, "punch", 1.0], 7).frames())
    (folder / "session.txt").write_text("1\t3\twave\n4\t5\tpunch\n")
    (folder / "labels.toml").write_text(SETTINGS)
    return Library(folder)


EDITS = {
    "add": lambda it: it.add_gesture("bow"),
    "rename": lambda it: it.rename_gesture("wave", "hello"),
    "delete a gesture": lambda it: it.delete_gesture("wave"),
    "configure": lambda it: it.configure("clap", either_hand=True),
    "take": lambda it: it.save_take("wave", WAVE, "Recorded"),
    "trim": lambda it: it.trim("wave/take_001.csv", 0.2, 1.0),
    "delete a take": lambda it: it.delete("clap/take_001.csv"),
    "delete a recording": lambda it: it.delete("session.csv"),
    "label": lambda it: it.save_labels("session.csv", [Span(1, 2, "clap")]),
}


def test_it_finds_what_training_will_find(library):
    inventory = library.inventory
    assert inventory.examples == {"wave": 4, "clap": 2, "punch": 1}
    assert [name for name, item in inventory.items.items() if item.label is None] == ["session.csv"]
    assert inventory.gestures == sorted(load_dataset(library.root).labels)
    assert inventory.problems == []


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_leaves_an_ordinary_data_set_and_can_be_undone(library, edit):
    before = content(library.root)
    EDITS[edit](library)
    assert content(library.root) != before
    dataset = load_dataset(library.root)
    assert dataset.labels == set(library.inventory.examples) >= dataset.settings.keys()
    assert [skipped for skipped in dataset.skipped if "duplicate" not in skipped.reason] == []
    library.undo()
    assert content(library.root) == before


def test_many_edits_are_undone_in_turn(library):
    states = []
    for edit in ("trim", "take", "configure", "rename", "label", "delete a recording", "add"):
        states.append(content(library.root))
        EDITS[edit](library)
    while states:
        library.undo()
        assert content(library.root) == states.pop()
    with pytest.raises(StreamsigError, match="nothing to undo"):
        library.undo()


def test_a_renamed_gesture_keeps_its_takes_spans_and_settings(library):
    library.rename_gesture("wave", "hello")
    assert library.inventory.examples == {"hello": 4, "clap": 2, "punch": 1}
    assert library.inventory.settings["hello"].sensitivity == 0.7
    assert [span.label for span in labels_beside(library.root / "session.csv")] == ["hello", "punch"]


def test_settings_keep_the_files_comments(library):
    library.configure("wave", either_hand=True)
    assert (library.root / "labels.toml").read_text() == f"{SETTINGS}either_hand = true\n"


def test_a_broken_settings_file_is_named_and_left_alone(library):
    (library.root / "labels.toml").write_text("[wave")
    library.refresh()
    assert "labels.toml" in library.inventory.problems[0]
    with pytest.raises(StreamsigError, match="TOML"):
        library.configure("wave", either_hand=True)
    with pytest.raises(StreamsigError, match="TOML"):
        library.rename_gesture("wave", "hello")
    assert (library.root / "labels.toml").read_text() == "[wave"


def test_what_is_deleted_or_trimmed_stays_in_the_trash(library):
    originals = {(library.root / f"{label}/take_001.csv").read_bytes() for label in ("wave", "clap")}
    EDITS["trim"](library)
    EDITS["delete a take"](library)
    assert {path.read_bytes() for path in library.root.glob(".trash/*/*/*.csv")} == originals
    assert read_recording(library.root / "wave/take_001.csv").times[[0, -1]] == pytest.approx(
        [0, 0.8], abs=0.04
    )


def test_undo_does_not_overwrite_what_another_program_wrote(library):
    EDITS["delete a take"](library)
    EDITS["configure"](library)
    (library.root / "labels.toml").write_text("# newer")
    (library.root / "clap/take_001.csv").write_text("newer")
    for reason in ("another program", "in the way"):
        with pytest.raises(StreamsigError, match=reason):
            library.undo()
    assert (library.root / "labels.toml").read_text() == "# newer"
    assert (library.root / "clap/take_001.csv").read_text() == "newer"


def test_an_edit_that_fails_halfway_changes_nothing(library, monkeypatch):
    before, rename = content(library.root), Path.rename

    def refuse_second_folder(source, target):
        if source == library.root / "wave":
            raise PermissionError(13, "Permission denied", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refuse_second_folder)
    with pytest.raises(StreamsigError, match="Permission denied"):
        library.rename_gesture("wave", "hello")
    assert (content(library.root), library.journal.last) == (before, None)


def test_a_full_disk_leaves_the_take_whole(library, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = content(library.root)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StreamsigError, match="No space"):
        EDITS["trim"](library)
    assert content(library.root) == before


@pytest.mark.parametrize("label", ["<b>x</b>", "=1+1", "../up", "grüßen", "挥手", ".trash", 'a."b"', "50%20"])
def test_a_label_stays_text(library, label):
    assert library.add_gesture(label) == label
    library.save_take(label, WAVE, "Recorded")
    library.configure(label, sensitivity=0.3)
    library.save_labels("session.csv", [Span(1, 2, label)])
    dataset = load_dataset(library.root)
    assert label in dataset.labels and dataset.settings[label].sensitivity == 0.3
    assert Library(library.root).inventory.examples[label] == 2
    assert [path.name for path in library.root.parent.iterdir()] == ["gestures"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *[(" ", "a name"), ("None", "no gesture"), ("WAVE", "already"), ("a,b", "comma")],
        *[
            ("a\nb", "line break"),
            ("x" * 61, "60 letters"),
            ("🙂" * 60, "too long"),
            ("session.csv", "a file"),
        ],
    ],
)
def test_a_name_that_cannot_serve_is_refused(library, name, reason):
    before = content(library.root)
    for attempt in (library.add_gesture, lambda name: library.rename_gesture("clap", name)):
        with pytest.raises(StreamsigError, match=reason):
            attempt(name)
    assert content(library.root) == before


def test_links_out_of_the_folder_are_neither_shown_nor_written_through(library, tmp_path):
    outside = with_takes(tmp_path / "outside", ["kick"], 1)
    before = content(outside)
    (library.root / "kick").symlink_to(outside / "kick")
    (library.root / ".trash").symlink_to(outside)
    library.refresh()
    assert "kick/take_001.csv" not in library.inventory.items and "link" in library.inventory.problems[0]
    for attempt in (
        lambda: library.add_gesture("kick"),
        lambda: library.save_take("kick", WAVE, "Recorded"),
        lambda: library.delete("wave/take_001.csv"),
        lambda: library.delete("../outside/kick/take_001.csv"),
    ):
        with pytest.raises(StreamsigError):
            attempt()
    assert content(outside) == before


@pytest.mark.parametrize(
    ("given", "kept"),
    [("new.csv", "new.csv"), ("Session.csv", "Session 2.csv"), ("../up.csv", "%2E.%2Fup.csv")],
)
def test_an_upload_replaces_nothing(library, given, kept):
    before = content(library.root)
    write_recording(upload := library.root / ".upload", WAVE)
    assert library.adopt(upload, given) == kept
    assert content(library.root).items() > before.items() and library.item(kept).spans is None


@pytest.mark.parametrize(
    "name", ["notes.txt", "labels.toml", "film.mp4", "session.labels.csv", "model.ssm", ""]
)
def test_an_upload_that_is_no_recording_is_refused_and_not_kept(library, name):
    before = content(library.root)
    (upload := library.root / ".upload").write_text("start,end,label\n1,2,wave\n")
    with pytest.raises(StreamsigError):
        library.adopt(upload, name)
    assert content(library.root) == before and not list(library.root.glob(".trash/*/*"))
