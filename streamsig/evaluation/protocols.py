"""Named protocols: how a data set is split, and what counts as a hit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from streamsig.errors import StreamsigError, suggestion
from streamsig.evaluation import public_splits as public
from streamsig.evaluation.folds import (
    DEFAULT_FOLDS,
    Fold,
    Recordings,
    dealt_folds,
    grouped_folds,
    leave_one_group_out,
    leave_one_out,
)
from streamsig.pose.frame import NONE
from streamsig.training.datasets.dataset import Dataset
from streamsig.training.matching import Instant, Overlap, Rule


@dataclass(frozen=True)
class Protocol:
    name: str
    description: str
    split: Callable[[Recordings], list[Fold]]
    rule: Rule | None = None
    """What makes an event a hit. With no rule, the labelled spans of streams are scored as clips."""

    def folds(self, dataset: Dataset) -> list[Fold]:
        """The folds that have something to test. A part of a public data set may lack some."""
        folds = [fold for fold in self.split(examples(dataset, self.rule)) if fold.test]
        if not folds or not all(fold.train for fold in folds):
            raise StreamsigError(
                f"{dataset.name} has too little for both sides of the protocol {self.name} "
                f"({self.description}). Add recordings, choose another --protocol, or score a --model."
            )
        return folds


def examples(dataset: Dataset, rule: Rule | None) -> Recordings:
    """The recordings as they are if events are scored, else cut into clips."""
    for recording in dataset.recordings:
        if recording.label is None and recording.spans is None:
            raise StreamsigError(
                f"{recording.name} has no label to score against. Give a folder of <label>/<take>, or put a "
                "label file beside it. To have it labelled, use `streamsig predict` or `streamsig detect`."
            )
    if rule is not None:
        return dataset.recordings
    clips = [clip for recording in dataset.recordings for clip in recording.clips(dataset.people)]
    return [clip for clip in clips if clip.label != NONE and len(clip.times)]


_ODD, _BOTH_WAYS = "odd subjects train, even ones test", "odd and even subjects, both ways"
PUBLIC: dict[str, list[Protocol]] = {
    "jhmdb": [Protocol("splits", "the three official splits", public.jhmdb_splits)],
    "sbu": [Protocol("five-folds", "the authors' five folds of pairs", public.sbu_folds)],
    "mhad": [Protocol("cross-subject", "subjects 1 to 7 train, 8 to 12 test", public.mhad_cross_subject)],
    "ntu": [
        Protocol("cross-subject", "the authors' training subjects", public.ntu_cross_subject),
        Protocol("cross-view", "cameras 2 and 3 train, camera 1 tests", public.ntu_cross_view),
    ],
    "msr_action3d": [
        Protocol("cross-subject", f"all classes; {_ODD}", public.msr_cross_subject),
        Protocol("subsets", f"AS1, AS2 and AS3; {_ODD}", public.msr_subsets),
    ],
    "utkinect": [
        Protocol("cross-subject", f"clips; {_BOTH_WAYS}", public.odd_and_even),
        Protocol("leave-one-out", "each clip in turn tests", leave_one_out),
        Protocol("streams", _BOTH_WAYS, public.odd_and_even, Overlap(0.25)),
    ],
    "nucla": [
        Protocol("cross-view", "cameras 1 and 2 train, camera 3 tests", public.nucla_cross_view),
        Protocol(
            "cross-view-no-twins", "cross-view less the copied test clips", public.nucla_without_duplicates
        ),
        Protocol("cross-subject", "each subject in turn tests", leave_one_group_out),
    ],
    "precog": [Protocol("streams", _BOTH_WAYS, public.odd_and_even, Overlap(0.5))],
    "msrc12": [
        Protocol("streams", _ODD, public.odd_subjects_train, Instant(0.333)),
        Protocol("teaching", "each person teaches three takes a gesture", public.teaching, Instant(1)),
        Protocol(
            "teaching-one",
            "each person teaches one take a gesture",
            partial(public.teaching, takes=1),
            Instant(1),
        ),
        Protocol(
            "untaught", "as teaching, with each half of the gestures in turn", public.untaught, Instant(1)
        ),
    ],
}


def protocols_for(
    dataset: Dataset, folds: int = DEFAULT_FOLDS, group_by: str = "subject"
) -> dict[str, Protocol]:
    """Those of the public data set, if it is one, then those for any data. The first is the default."""
    own = PUBLIC.get(dataset.kind) or _stored_splits(dataset)
    grouped = Protocol(
        "grouped-folds",
        f"up to {folds} folds that keep each {group_by} whole",
        partial(grouped_folds, count=folds, key=group_by),
    )
    dealt = Protocol(
        "folds", f"up to {folds} folds; the same people are on both sides", partial(dealt_folds, count=folds)
    )
    subjects = {recording.subject for recording in dataset.recordings}
    general = [
        *([grouped, dealt] if len(subjects) > 1 and None not in subjects else [dealt, grouped]),
        Protocol("leave-one-subject-out", "each subject in turn tests", leave_one_group_out),
        Protocol("leave-one-out", "each recording in turn tests", leave_one_out),
    ]
    protocols = {protocol.name: protocol for protocol in own}
    for protocol in general:
        protocols.setdefault(protocol.name, replace(protocol, rule=usual_rule(dataset)))
    return protocols


def get_protocol(
    dataset: Dataset, name: str | None = None, folds: int | None = None, group_by: str | None = None
) -> Protocol:
    """By name; else the first that takes the number of folds and the grouping, where those are given."""
    protocols = protocols_for(dataset, folds or DEFAULT_FOLDS, group_by or "subject")
    adjustable = {"grouped-folds"} if group_by else {"grouped-folds", "folds"} if folds else set(protocols)
    name = name or next(name for name in protocols if name in adjustable)
    if name not in protocols:
        raise StreamsigError(f"{dataset.name} has no protocol {name!r}. {suggestion(name, protocols)}")
    if name not in adjustable:
        raise StreamsigError(
            f"The protocol {name} takes no {'--group-by' if group_by else '--folds'}. Use grouped-folds."
        )
    return protocols[name]


def usual_rule(dataset: Dataset) -> Rule:
    return next((protocol.rule for protocol in PUBLIC.get(dataset.kind, []) if protocol.rule), Overlap())


def _stored_splits(dataset: Dataset) -> list[Protocol]:
    """PYSKL's annotations name their sides as `xsub_train` and `xsub_val`, or `train1` and `test1`."""
    tags = {tag for recording in dataset.recordings for tag in recording.tags}
    sides = [
        (tag, tag.replace("train", side))
        for tag in sorted(tags)
        if "train" in tag
        for side in ("val", "test")
    ]
    return [
        Protocol(test, f"{train} trains, {test} tests", partial(public.stored_split, train=train, test=test))
        for train, test in sides
        if test in tags
    ]
