"""The tensor LDS paper's figures beside ours. `python -m benchmarks.papers glds` prints them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from benchmarks.tables import Row, dataset
from streamsig.evaluation.folds import Fold, Recordings, hold_out, number_of
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import Evaluation, cross_validate
from streamsig.training.config import Config, load_config
from streamsig.training.matching import Overlap

CONFIGS = ("glds-single", "glds")
QUICK = {"decomposition": "svd"}
"""For protocols of many folds: the same subspaces as TensorLy gives at full ranks, in less time."""
REPRESENTATIONS: dict[str, tuple[float | None, dict[str, Any]]] = {
    "2JP-LDS": (91.42, {"representation": "2JP", "decomposition": "svd", "stability": "none"}),
    "2RB-LDS": (91.78, {"representation": "2RB", "decomposition": "svd", "stability": "none"}),
    "2JP-gLDS": (93.63, {"representation": "2JP"}),
    "2RB-gLDS": (93.49, {"representation": "2RB"}),
    "3SM-gLDS": (93.28, {"representation": "3SM"}),
    "3JP-gLDS": (93.73, {"representation": "3JP"}),
    "3RB-gLDS": (94.85, {"representation": "3RB"}),
    "3RB-gLDS, ranks (8, 4)": (None, {"ranks": (8, 4)}),
}
DIMENSIONS = (2, 3, 5, 8, 12, 16, 20)
CLASSIFIERS: dict[str, dict[str, Any]] = {
    "nearest clip by chordal distance": {"classifier": "nearest"},
    "sparse coding, 4 clips a label": {"atoms": 80, "rounds": 0},
    "sparse coding, 4 learned atoms a label": {"atoms": 80},
    "sparse coding, all clips": {},
}


def configured(name: str = "glds-single", **keys: Any) -> Config:
    return load_config(name).changed(glds=keys)


def evaluate(data: str, protocol: str, config: Config) -> Evaluation:
    return cross_validate(dataset(data), get_protocol(dataset(data), protocol), config)


def accuracy(evaluation: Evaluation) -> float:
    scores = evaluation.clip_scores()
    assert scores is not None
    return 100 * scores.accuracy


def msr_action3d() -> Iterator[Row]:
    for name in CONFIGS:
        subsets = evaluate("msr_action3d", "subsets", configured(name))
        for fold, paper in zip(subsets.folds, (96.81, 89.14, 98.83), strict=True):
            yield Row(f"MSR Action3D {fold.fold.name}, {name}", paper, accuracy(Evaluation([fold])))
        yield Row(f"MSR Action3D, mean of the subsets, {name}", 94.85, accuracy(subsets))
        whole = evaluate("msr_action3d", "cross-subject", configured(name))
        yield Row(f"MSR Action3D, 20 classes, {name}", 94.96, accuracy(whole))


def as_the_authors(protocol: str, config: Config) -> float:
    """The accuracy on MSR Action3D under the split in the authors' code: subjects 1 to 5 train."""
    data = dataset("msr_action3d")
    usual = get_protocol(data, protocol)

    def split(recordings: Recordings) -> list[Fold]:
        folds = usual.split(recordings)
        return [hold_out(f.name, [*f.train, *f.test], lambda r: number_of(r) > 5) for f in folds]

    return accuracy(cross_validate(data, replace(usual, split=split), config))


def msr_authors_split() -> Iterator[Row]:
    for name in CONFIGS:
        for protocol, paper in (("subsets", 94.85), ("cross-subject", 94.96)):
            ours = as_the_authors(protocol, configured(name, **QUICK))
            yield Row(f"MSR Action3D, subjects 1 to 5 train, {protocol}, {name}", paper, ours)


def utkinect() -> Iterator[Row]:
    for name in CONFIGS:
        result = evaluate("utkinect", "leave-one-out", configured(name, **QUICK))
        yield Row(f"UTKinect, leave one out, {name}", 96.48, accuracy(result))


def nucla_views() -> Iterator[Row]:
    for name in CONFIGS:
        result = evaluate("nucla", "cross-view", configured(name))
        yield Row(f"N-UCLA cross-view, {name}", 74.6, accuracy(result))
        yield Row(
            f"N-UCLA cross-view without duplicates, {name}", None, accuracy(result.without_duplicates())
        )


def nucla_subjects() -> Iterator[Row]:
    for name, representation in (("glds-single", "3RB"), ("glds-single", "4RB"), ("glds", "4RB")):
        result = evaluate("nucla", "cross-subject", configured(name, representation=representation, **QUICK))
        paper = 92.99 if representation == "4RB" else None
        yield Row(f"N-UCLA cross-subject, {representation}, {name}", paper, accuracy(result))


def representations() -> Iterator[Row]:
    """Table 1: the mean of MSR Action3D's three subsets, with m = d as in the paper."""
    for name, (paper, keys) in REPRESENTATIONS.items():
        config = configured(order=10, blocks=10, **keys)
        yield Row(f"{name}, subjects 1 to 5 train", paper, as_the_authors("subsets", config))
        yield Row(f"{name}, odd subjects train", None, accuracy(evaluate("msr_action3d", "subsets", config)))


def dimensions() -> Iterator[Row]:
    """Figure 6, whose values the text does not give: MSR Action3D's 20 classes."""
    for order in DIMENSIONS:
        result = evaluate("msr_action3d", "cross-subject", configured(order=order, blocks=order, **QUICK))
        yield Row(f"Subspace dimension {order}", None, accuracy(result))


def classifiers() -> Iterator[Row]:
    for name, keys in CLASSIFIERS.items():
        result = evaluate("msr_action3d", "cross-subject", configured(**keys, **QUICK))
        yield Row(f"MSR Action3D, 20 classes, {name}", None, accuracy(result))


def precog() -> Iterator[Row]:
    protocol = replace(get_protocol(dataset("precog"), "streams"), rule=Overlap(0.25))
    scores = cross_validate(dataset("precog"), protocol, configured("glds")).event_scores()
    assert scores is not None
    yield Row("PRECOG live, event F1 at IoU 0.25, glds", None, 100 * scores.f1)
    yield Row("Median delay of a start, ms", None, 1000 * (scores.median_delay or 0))


TABLES: dict[str, Callable[[], Iterable[Row]]] = {
    "msr": msr_action3d,
    "msr-authors": msr_authors_split,
    "utkinect": utkinect,
    "nucla-views": nucla_views,
    "nucla-subjects": nucla_subjects,
    "representations": representations,
    "dimensions": dimensions,
    "classifiers": classifiers,
    "precog": precog,
}
