from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.performer import take
from streamsig.errors import StreamsigError
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import cross_validate
from streamsig.methods.glds.fitting.settings import Settings
from streamsig.training.anatomy import turned
from streamsig.training.config import load_config
from streamsig.training.datasets import load_dataset
from streamsig.training.train import train_clips

LABELS = ("clap", "punch", "wave")
TAKES = [take(label, seed) for label in LABELS for seed in range(4)]
UNSEEN = [take(label, 100) for label in LABELS]


def single(body=None, **keys):
    return load_config("glds-single").changed(glds=keys, body=body or {})


def labelled(model, clips=UNSEEN):
    return tuple(model.labels[row.argmax()] for row in model.probabilities(clips))


@pytest.mark.parametrize(
    "keys",
    [
        *({"representation": name} for name in ("2JP", "2RB", "3JP", "3RB", "4RB")),
        {"representation": "3SM", "blocks": 2, "steps": 16},
        {"representation": "2JP", "decomposition": "svd", "stability": "none", "origin": "zero"},
        {"representation": "2RB", "ranks": [3], "delay": 1},
        {"representation": "4RB", "ranks": [8, 4, 2]},
        {"ranks": [8, 4], "stability": "scale", "origin": "mean"},
        {"ranks": [1, 500]},
        {"classifier": "nearest"},
        {"delay": 2, "extra": [{"order": 2, "span": [0.5, 1]}]},
    ],
    ids=str,
)
def test_every_part_can_be_chosen_and_explains_itself(keys):
    model = train_clips(TAKES, single(**keys))
    model.readout.check(model.body, len(LABELS))
    assert labelled(model) == LABELS
    for importance in model.readout.importance(model.body):
        assert all(0.05 < total <= 1 for total in importance.weight.sum(axis=2).flat)
        busiest = importance.groups[importance.weight[LABELS.index("wave"), 0].argmax()]
        assert model.body.joints[busiest[-1]].endswith(("elbow", "wrist", "hand"))


def test_at_full_ranks_tucker_gives_what_the_plain_lds_gives():
    tensor, plain = (train_clips(TAKES, single(decomposition=name)) for name in ("tucker", "svd"))
    np.testing.assert_allclose(tensor.probabilities(UNSEEN), plain.probabilities(UNSEEN), atol=1e-3)


def test_the_dictionary_is_bounded():
    model = train_clips(TAKES, single(atoms=6))
    assert model.readout.dictionaries[0].owners.tolist() == [0, 0, 1, 1, 2, 2]
    assert labelled(model) == LABELS


def test_mirror_images_teach_the_other_side():
    takes = [take(label, seed) for label in ("swipe_left", "swipe_right", "clap") for seed in range(2)]
    model = train_clips(takes, single({"mirror": "always"}))
    assert len(model.readout.dictionaries[0].atoms) == 2 * len(takes)
    assert labelled(model, [take("swipe_left", 100).mirrored()]) == ("swipe_right",)


def test_the_views_of_a_take_are_one_tensor():
    def filmed(clips):
        return [
            replace(clip, name=f"take{index}_v{view}.csv", points=turned(clip.points, 0.5 * view))
            for view in (1, 2, 3)
            for index, clip in enumerate(clips)
        ]

    model = train_clips(filmed(TAKES), single({"face_front": "never"}, representation="4RB"))
    assert model.readout.dictionaries[0].atoms.shape == (len(TAKES), 5, 8 * 19 * 9 * 3)
    assert labelled(model, filmed(UNSEEN)) == 3 * LABELS
    assert labelled(model, filmed(UNSEEN)[3:6]) == LABELS


@pytest.mark.parametrize("body", [{"dims": 2}, {"joints": "auto", "mirror": "auto"}], ids=str)
def test_one_take_a_label_serves_on_any_body(body):
    assert labelled(train_clips(TAKES[::4], single(body)), TAKES[::4]) == LABELS


def test_a_clip_without_motion_gets_no_confident_label():
    model = train_clips(TAKES, single(origin="mean"))
    np.testing.assert_allclose(model.probabilities([UNSEEN[0].select(slice(1))]), 1 / 3)


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"ranks": [8]}, "2 numbers"),
        ({"ranks": [8, 4], "decomposition": "svd"}, "tucker"),
        ({"order": 31, "delay": 1}, "less than `steps`"),
        ({"extra": [{"order": 2, "span": [1, 0]}]}, "must end after"),
        ({"stream": {"windows": [4]}}, "less than each"),
        ({"representation": "3rb"}, "3RB"),
        ({"blocs": 3}, "blocks"),
    ],
    ids=str,
)
def test_settings_that_cannot_work_say_why(keys, advice):
    with pytest.raises(StreamsigError, match=advice):
        single(**keys)


def test_subspaces_that_would_not_fit_in_memory_are_refused():
    with pytest.raises(StreamsigError, match="lower `atoms`, `order` or `blocks`"):
        train_clips(10 * TAKES, single(representation="3SM", steps=100, order=64, blocks=64))


def test_the_shipped_config_is_the_defaults_and_its_two_additions():
    assert load_config("glds").changed(glds={"delay": 0, "extra": []}) == load_config("glds-single")
    assert load_config("glds-single").glds == Settings()


@pytest.mark.parametrize(("protocol", "floor"), [("cross-subject", 0.875), ("subsets", 0.915)])
def test_msr_action3d(data, protocol, floor):
    dataset = load_dataset(data / "msr_action3d")
    config = load_config("glds").changed(glds={"decomposition": "svd"})
    assert cross_validate(dataset, get_protocol(dataset, protocol), config).clip_scores().accuracy >= floor
