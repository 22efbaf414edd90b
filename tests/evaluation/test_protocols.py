from collections import Counter
from dataclasses import replace

import pytest

from streamsig.capture.performer import perform, take
from streamsig.errors import StreamsigError
from streamsig.evaluation.protocols import get_protocol, protocols_for
from streamsig.pose.recording import Span
from streamsig.training.datasets import Dataset, load_dataset

CLIP = take("wave")


def takes(subjects, kind="own", **tags):
    clips = [
        replace(CLIP, name=f"{subject}/{label}/{turn}", label=label, subject=subject, tags=tags)
        for subject in subjects
        for label in ("wave", "clap")
        for turn in range(3)
    ]
    return Dataset("takes", tuple(clips), kind)


def folds_of(dataset, name=None, **options):
    return get_protocol(dataset, name, **options).folds(dataset)


def subjects(recordings):
    return {recording.subject for recording in recordings}


@pytest.mark.parametrize("name", ["grouped-folds", "folds", "leave-one-subject-out", "leave-one-out"])
def test_every_recording_is_tested_once_and_never_by_a_model_that_saw_it(name):
    dataset = takes("abcdefg")
    folds = folds_of(dataset, name)
    assert Counter(r for fold in folds for r in fold.test) == Counter(dataset.recordings)
    assert all(set(fold.train) == set(dataset.recordings) - set(fold.test) for fold in folds)


@pytest.mark.parametrize(("name", "count"), [(None, 5), ("leave-one-subject-out", 7)])
def test_people_stay_on_one_side(name, count):
    folds = folds_of(takes("abcdefg"), name)
    assert len(folds) == count
    assert not any(subjects(fold.train) & subjects(fold.test) for fold in folds)


def test_without_subjects_each_fold_trains_on_every_label():
    dataset = takes([None])
    assert get_protocol(dataset).name == "folds"
    assert all({r.label for r in fold.train} == {"wave", "clap"} for fold in folds_of(dataset))


def test_groups_may_be_a_tag():
    dataset = Dataset("views", sum((takes("ab", view=view).recordings for view in "123"), ()), "nucla")
    folds = folds_of(dataset, group_by="view", folds=2)
    assert [{r.tags["view"] for r in fold.test} for fold in folds] == [{"1", "3"}, {"2"}]


@pytest.mark.parametrize(
    ("dataset", "name", "options", "advice"),
    [
        (takes([None]), "leave-one-subject-out", {}, "no subject"),
        (takes("a"), "grouped-folds", {}, "same subject"),
        (takes("ab"), "groupd-folds", {}, "Did you mean 'grouped-folds'"),
        (takes("ab"), "leave-one-out", {"folds": 3}, "takes no --folds"),
        (takes("ab"), None, {"group_by": "view"}, "no view"),
        (takes("135", "precog"), "streams", {}, "--protocol"),
        (takes(["ann", "bo"], "precog"), "streams", {}, "'ann' has none"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(dataset, name, options, advice):
    with pytest.raises(StreamsigError, match=advice):
        folds_of(dataset, name, **options)


def test_the_splits_of_ntu_and_mhad():
    people = [str(number) for number in range(1, 41)]
    [fold] = folds_of(takes(people, "ntu"), "cross-subject")
    assert len(subjects(fold.train)) == len(subjects(fold.test)) == 20
    assert {"3", "6", "40"} <= subjects(fold.test)
    views = Dataset("ntu", sum((takes("1", view=view).recordings for view in "123"), ()), "ntu")
    assert {r.tags["view"] for r in folds_of(views, "cross-view")[0].test} == {"1"}
    assert subjects(folds_of(takes(people[:12], "mhad"))[0].test) == {"8", "9", "10", "11", "12"}


def test_an_annotation_files_own_split_is_the_default():
    train, test = takes("ab", xsub_train="yes").recordings, takes("c", xsub_val="yes").recordings
    [fold] = folds_of(Dataset("pyskl", train + test))
    assert (fold.name, tuple(fold.train), tuple(fold.test)) == ("xsub_val", train, test)


def test_teaching_takes_the_first_long_recording_and_tests_only_after_the_lesson():
    def gesture(name, number, instants):
        spans = tuple(Span(3 * n + 1.8, 3 * n + 2.2, f"g{number}") for n in range(instants))
        return replace(perform([30.0]), name=name, spans=spans, subject="1", tags={"action": str(number)})

    streams = gesture("c", 1, 9), gesture("a", 1, 7), gesture("b", 1, 8), gesture("d", 2, 8)
    dataset = Dataset("msrc12", streams, "msrc12")
    [fold] = folds_of(dataset, "teaching")
    bounds = [time for clip in fold.train[:3] for time in (clip.times[0], clip.times[-1])]
    assert bounds == pytest.approx([0.7, 2.9, 3.7, 5.9, 6.7, 8.9])
    assert [(s.name, s.times[0], len(s.spans)) for s in fold.test] == [("b", 9.5, 5), ("d", 9.5, 5)]
    [one], [half, other] = folds_of(dataset, "teaching-one"), folds_of(dataset, "untaught")
    assert [clip.label for clip in one.train] == ["g1", "g2"]
    assert [[r.label or r.name for r in side] for side in (half.train, half.test, half.untaught)] == [
        ["g1"] * 3,
        ["b"],
        ["d"],
    ]
    assert (other.test[0].name, other.untaught[0].name) == ("d", "b")


@pytest.mark.parametrize(
    ("name", "test_sizes"),
    [
        ("msr_action3d", {"cross-subject": [273], "subsets": [105, 112, 111]}),
        ("nucla", {"cross-view": [463], "cross-view-no-twins": [369]}),
        ("sbu", {"five-folds": [55, 52, 56, 54, 65]}),
        ("jhmdb", {"splits": [176, 176, 175]}),
        ("utkinect", {"cross-subject": [99, 100], "leave-one-out": [1] * 199, "streams": [10, 10]}),
    ],
)
def test_public_protocols_have_their_known_sizes(data, name, test_sizes):
    dataset = load_dataset(data / name)
    protocols = protocols_for(dataset)
    assert {
        key: [len(fold.test) for fold in protocols[key].folds(dataset)] for key in test_sizes
    } == test_sizes
