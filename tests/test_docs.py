"""The manual's Python examples run, and its links lead somewhere."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from streamsig.capture.performer import perform, take
from streamsig.capture.writing import write_recording
from streamsig.pose.frame import NONE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """A block with a title needs a camera or another program, so it is not run here."""
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, performer_model_path):
    """What the examples take the reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copy(performer_model_path, folder / "gestures.ssm")
    for label in ("wave", "clap", "punch"):
        (folder / "gestures" / label).mkdir(parents=True)
        for seed in range(3):
            write_recording(folder / "gestures" / label / f"{seed}.csv", take(label, seed).frames())
    session = perform([1.0, "wave", 1.0, "clap", 1.0, "punch", 1.0], 7)

    def labelled(frame):
        doing = [span.label for span in session.spans if span.start <= frame.time <= span.end]
        return replace(frame, labels=(*doing, NONE)[:1])

    write_recording(folder / "session.csv", map(labelled, session.frames()))
    return folder


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
