import errno
import io
import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import streamsig
from streamsig import StreamsigError
from streamsig.capture.performer import perform
from streamsig.recognition.model_file import load, save
from tests.streams import events


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_a_saved_model_gives_the_same_events_and_bytes(performer_model, performer_model_path, tmp_path):
    loaded, stream = load(performer_model_path), perform([1.0, "clap", 1.0], 7)
    assert events(loaded, stream) == events(performer_model, stream) != []
    save(loaded, tmp_path / "again.ssm")
    assert (tmp_path / "again.ssm").read_bytes() == performer_model_path.read_bytes()


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_file_cut_short_is_refused(performer_model_path, tmp_path, share):
    data = performer_model_path.read_bytes()
    (path := tmp_path / "cut.ssm").write_bytes(data[: int(share * len(data))])
    with pytest.raises(StreamsigError, match=r"cut\.ssm.*cut short"):
        load(path)


def test_no_pickle_is_ever_run(performer_model_path, tmp_path):
    trap, array = Trap(tmp_path / "sprung"), io.BytesIO()
    np.save(array, np.array([trap], dtype=object), allow_pickle=True)
    (tmp_path / "whole.ssm").write_bytes(pickle.dumps(trap))
    rewritten(
        performer_model_path,
        tmp_path / "inside.ssm",
        lambda n, old: array.getvalue() if n == "0.npy" else old,
    )
    for name in ("whole.ssm", "inside.ssm"):
        with pytest.raises(StreamsigError, match="not a streamsig model"):
            load(tmp_path / name)
    assert not trap.path.exists()


def test_a_newer_format_asks_for_an_upgrade(performer_model_path, tmp_path):
    newer = json.dumps({"streamsig_format": 99, "variants": "anything"})
    path = rewritten(
        performer_model_path, tmp_path / "new.ssm", lambda n, old: newer if n == "model.json" else old
    )
    with pytest.raises(StreamsigError, match=r"format 99.*Upgrade"):
        load(path)


def test_arrays_that_do_not_fit_together_are_refused(performer_model_path, tmp_path):
    bones = io.BytesIO()
    np.save(bones, np.full((14, 2), 999))
    path = rewritten(
        performer_model_path, tmp_path / "odd.ssm", lambda n, old: bones.getvalue() if n == "1.npy" else old
    )
    with pytest.raises(StreamsigError, match="bones"):
        load(path)


def test_a_full_disk_leaves_the_earlier_model(performer_model, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "model.ssm").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StreamsigError, match="No space"):
        save(performer_model, path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("model.ssm", b"earlier")]


def test_an_older_model_is_saved_in_a_format_that_keeps_its_decoder(tmp_path):
    save(older := load(Path(__file__).parent / "golden/fused-2.ssm"), tmp_path / "copy.ssm")
    stream = perform([1.0, "wave", 1.5, "punch", 1.5], 7)
    assert events(streamsig.load(tmp_path / "copy.ssm"), stream) == events(older, stream) != []
