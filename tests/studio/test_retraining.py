import os
from contextlib import closing

import pytest

import streamsig
from streamsig.capture.options import ReadOptions
from streamsig.studio.library import Library
from streamsig.studio.retraining import Retrainer
from streamsig.training.config import Config
from tests.peers import until
from tests.studios import with_takes

QUICK = Config().changed(rehearsal={"effort": 0.4})


@pytest.fixture
def library(tmp_path, performer_model):
    """With a model that the command line trained after the last take."""
    performer_model.save(with_takes(tmp_path, ["wave", "clap", "punch"]) / "model.ssm")
    return Library(tmp_path)


def started(library):
    (retrainer := Retrainer(library.root, QUICK, lambda: None)).start(library.inventory, ReadOptions())
    return closing(retrainer)


def finish(retrainer):
    until(lambda: retrainer.collect() or retrainer.view()["training"] is None, 120)


def touch(path):
    os.utime(path, (later := path.stat().st_mtime + 60, later))


@pytest.mark.parametrize(
    ("change", "trains"),
    [
        (lambda root: None, False),
        (lambda root: (root / "bow").mkdir(), False),
        (lambda root: touch(root / "wave/take_001.csv"), True),
        (lambda root: (root / "wave/take_001.csv").unlink(), True),
        (lambda root: (root / "wave").rename(root / "hello"), True),
        (lambda root: (root / "model.ssm").write_text("cut short"), True),
    ],
)
def test_it_trains_at_its_start_only_if_the_model_is_out_of_date(library, change, trains):
    change(library.root)
    library.refresh()
    with started(library) as retrainer:
        assert (retrainer.view()["training"] is not None) == trains


def test_a_draft_comes_first_and_only_the_whole_model_is_saved(library, caplog):
    (library.root / "unlabelled.mp4").write_text("which would be reported if it were read")
    theirs = (library.root / "model.ssm").read_bytes()
    with started(library) as retrainer:
        library.delete_gesture("clap")
        retrainer.follow(library.inventory, ReadOptions())
        draft = until(lambda: retrainer.collect() or retrainer.draft, 120)
        assert (draft.labels, retrainer.path.read_bytes()) == (("punch", "wave"), theirs)
        finish(retrainer)
        saved = streamsig.load(retrainer.path)
        assert (saved.labels, saved.config["rehearsal"]["effort"], retrainer.draft) == (
            draft.labels,
            0.4,
            None,
        )
        assert [path.read_bytes() for path in library.root.glob(".trash/*/model.ssm")] == [theirs]
        assert "unlabelled" not in caplog.text

        (library.root / "labels.toml").write_text("[wav]\nsensitivity = 0.3")
        library.refresh()
        retrainer.follow(library.inventory, ReadOptions())
        finish(retrainer)
        assert "Did you mean 'wave'" in retrainer.error and retrainer.model.labels == saved.labels
