from itertools import product

import numpy as np
import pytest

from streamsig.pose.recording import Span
from streamsig.training.matching import Detection, Instant, Overlap, f1_score, match, shared_spans

WAVE = Span(10, 12, "wave")


@pytest.mark.parametrize(
    ("start", "end", "label", "is_hit"),
    [
        (10, 12, "wave", True),
        (11, 12, "wave", True),
        (8, 12, "wave", True),
        (11.01, 12, "wave", False),
        (7.99, 12, "wave", False),
        (10, 14.01, "wave", False),
        (10, 12, "clap", False),
    ],
)
def test_a_hit_has_the_label_and_the_overlap(start, end, label, is_hit):
    assert bool(match([WAVE], [Detection(start, end, label, decided=end)], Overlap(0.5))) == is_hit


@pytest.mark.parametrize(("decided", "is_hit"), [(10.7, True), (11.3, True), (10.6, False), (11.4, False)])
def test_an_instant_is_judged_by_when_the_message_came_and_not_by_its_estimate(decided, is_hit):
    assert bool(match([WAVE], [Detection(11, 12, "wave", decided)], Instant(0.333))) == is_hit


def test_each_side_is_matched_once():
    event = Detection(10, 12, "wave", decided=10)
    assert len(match([WAVE], [event, event], Overlap())) == 1
    assert len(match([WAVE, WAVE], [event], Overlap())) == 1


def test_another_persons_event_is_no_hit():
    found = [Detection(10, 12, "wave", 10, person=0), Detection(10.5, 12, "wave", 11, person=1)]
    assert match([Span(10, 12, "wave", person=1)], found, Overlap()) == {0: 1}
    assert match([WAVE], found, Overlap()) == {0: 0}


@pytest.mark.parametrize("rule", [Overlap(0.1), Overlap(0.5), Instant(0.5)])
def test_searching_by_time_gives_what_trying_every_pair_gives(rule):
    rng = np.random.default_rng(0)
    truth = [Span(t, t + rng.uniform(0.2, 3), "wave") for t in rng.uniform(0, 60, 40)]
    found = [Detection(t, t + rng.uniform(0.2, 6), "wave", t + 0.2) for t in rng.uniform(0, 60, 40)]
    expected = {}
    for row, index in sorted(
        product(range(40), repeat=2), key=lambda p: -rule.margin(truth[p[0]], found[p[1]])
    ):
        if (
            rule.margin(truth[row], found[index]) >= 0
            and row not in expected
            and index not in expected.values()
        ):
            expected[row] = index
    assert match(truth, found, rule) == expected != {}


def test_f1_is_the_harmonic_mean():
    assert f1_score(hits=3, true=4, found=6) == pytest.approx(2 / (4 / 3 + 6 / 3))
    assert f1_score(0, 0, 0) == 0


def test_partners_share_one_event():
    spans = [Span(0, 2, "hug", 0), Span(0.1, 2.2, "hug", 1), Span(5, 6, "hug", 0)]
    assert shared_spans(spans) == (Span(0, 2.2, "hug"), Span(5, 6, "hug"))
