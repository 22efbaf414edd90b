import shutil
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from streamsig.capture.labels import label_path, write_labels
from streamsig.capture.names import to_folder_name
from streamsig.capture.performer import perform, take
from streamsig.capture.writing import write_recording
from streamsig.pose.recording import Span
from streamsig.training.matching import Detection, Overlap, match
from tests.commands import run

ODD_LABELS = ("<b>x</b>", "=1+1", "../up", "grüßen", "挥手", "[bold]\x1b[2J", '"><script>')
SCRIPT = [1.5, "wave", 2.0, "clap", 2.0, "punch", 2.0]


def write_take(path, action, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_recording(path, take(action, seed).frames())


def write_stream(path, stream):
    write_recording(path, stream.frames())
    write_labels(label_path(path, ".csv"), [replace(span, person=None) for span in stream.spans])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for person in range(3):
        for action in ("wave", "clap"):
            for turn in range(2):
                write_take(folder / f"p{person}" / action / f"{turn}.csv", action, 10 + 2 * person + turn)
    return folder


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("session")
    write_stream(folder / "session.csv", perform(SCRIPT, 20))
    return folder


def test_a_config_is_scored_on_people_it_has_not_seen(people):
    [result] = run("evaluate", people, "--protocol", "leave-one-subject-out", "--json").messages
    assert [(fold["name"], fold["train"], fold["test"]) for fold in result["folds"]] == [
        (f"subject p{person}", 8, 4) for person in range(3)
    ]
    assert (result["clips"]["accuracy"], result["events"], result["duplicates"]) == (1, None, [])


def test_a_duplicate_across_the_split_is_named_and_scored_apart(people, tmp_path):
    folder = shutil.copytree(people, tmp_path / "leaky")
    shutil.copy(folder / "p0/wave/0.csv", folder / "p1/wave/copy.csv")
    outcome = run("evaluate", folder, "--folds", 3, "--json")
    [result] = outcome.messages
    assert len(result["duplicates"]) == 2
    assert result["without_duplicates"]["test"] == 11
    assert "Duplicates across the split" in outcome.err
    assert "copy.csv" in outcome.err


def test_the_events_that_are_scored_are_those_of_detect(session, performer_model_path):
    [result] = run("evaluate", session, "--model", performer_model_path, "--iou", 0.25, "--json").messages
    messages = run("detect", session / "session.csv", "--model", performer_model_path, "--json").messages
    found = [Detection(m["start"], m["end"], m["label"], m["time"]) for m in messages if m["type"] == "end"]
    hits = match(perform(SCRIPT, 20).spans, found, Overlap(0.25))
    assert (result["events"]["found"], result["events"]["hits"]) == (len(found), len(hits)) == (3, 3)


def test_the_spans_of_a_stream_can_be_scored_as_clips(session, performer_model_path):
    outcome = run("evaluate", session, "--model", performer_model_path, "--clips")
    assert "3 of 3 clips right" in outcome.out


def test_labels_stay_text_in_the_report_and_the_terminal(tmp_path, performer_model_path):
    folder, report = tmp_path / "data", tmp_path / "report.html"
    for seed, label in enumerate(ODD_LABELS):
        write_take(folder / to_folder_name(label) / "take.csv", "wave", seed)
    spans = [Span(1.5 * index, 1.5 * index + 1, label) for index, label in enumerate(ODD_LABELS)]
    write_stream(folder / "session.csv", replace(perform(SCRIPT, 20), spans=spans))
    outcome = run("evaluate", folder, "--model", performer_model_path, "--report", report)
    assert outcome.status == 0, outcome.err
    assert "not trained on" in outcome.err
    assert "\x1b" not in outcome.out + outcome.err
    assert all(label.replace("\x1b", r"\x1b") in outcome.out for label in ODD_LABELS)

    page = Page(report)
    assert {*ODD_LABELS, "Confusion matrix", "Labels", "Worst mistakes", "Timeline"} <= set(page.texts)
    assert "x" not in page.texts
    assert not page.tags & {"script", "link", "img"}
    assert not page.attributes & {"src", "href"}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--model", "a.ssm", "--config", "psf"], "one or the other"),
        (["--protocol", "leave-one-subjet-out"], "Did you mean 'leave-one-subject-out'"),
        (["--iou", "0.5", "--within", "1"], "only one of"),
        (["--iou", "nan"], "'nan' is not a number"),
        (["--report", "no/such/folder.html"], "a folder that exists"),
        (["--report", "model.ssm"], ".html"),
    ],
)
def test_a_mistake_is_refused_before_any_training(people, arguments, advice):
    outcome = run("evaluate", people, *arguments)
    assert outcome.status == 2
    assert advice in outcome.err
    assert "Training" not in outcome.err


def test_protocols_are_listed_with_the_default_first(people):
    assert run("evaluate", people, "--list-protocols").out.startswith("grouped-folds")


def test_several_configs_stand_side_by_side(people, tmp_path):
    (other := tmp_path / "[red].toml").write_text('fused.families = ["moments"]')
    arguments = ["evaluate", people, "--clips", "--config", "default", "--config", other]
    lines = run(*arguments, "--report", tmp_path / "report.html").out.splitlines()
    assert ["Accuracy", "100.0%", "100.0%"] in [line.split() for line in lines]
    assert {"Side by side", "default", str(other), f"config {other}"} <= set(
        Page(tmp_path / "report.html").texts
    )
    assert [it["model"] for it in run(*arguments, "--json").messages] == ["config default", f"config {other}"]
