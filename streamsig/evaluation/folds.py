"""Ways to split any recordings into a training side and a test side."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from streamsig.errors import StreamsigError
from streamsig.pose.recording import Recording

Recordings = Sequence[Recording]
DEFAULT_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    name: str
    train: Recordings
    test: Recordings
    untaught: Recordings = ()
    """Streams of actions that the training side lacks on purpose."""


def hold_out(name: str, recordings: Recordings, is_test: Callable[[Recording], bool]) -> Fold:
    return Fold(name, [r for r in recordings if not is_test(r)], [r for r in recordings if is_test(r)])


def group_of(recording: Recording, key: str = "subject") -> str:
    """A recording's subject, or one of its tags."""
    group = recording.subject if key == "subject" else recording.tags.get(key)
    if group is None:
        advice = "Keep each person's files in a folder of their own, or" if key == "subject" else "Instead,"
        raise StreamsigError(f"{recording.name} has no {key} to split by. {advice} use --protocol folds.")
    return group


def number_of(recording: Recording, key: str = "subject") -> int:
    """The number in a public data set's name for a subject, view or action."""
    group = group_of(recording, key)
    if not (digits := re.sub(r"\D", "", group)):
        raise StreamsigError(
            f"{recording.name}: this protocol splits by the {key}'s number, and {group!r} has none. "
            "Keep the file names that the data set came with, or use --protocol grouped-folds."
        )
    return int(digits)


def leave_one_group_out(recordings: Recordings, key: str = "subject") -> list[Fold]:
    return _by_groups(recordings, key, [[group] for group in _in_natural_order(_sizes(recordings, key))])


def grouped_folds(recordings: Recordings, count: int = DEFAULT_FOLDS, key: str = "subject") -> list[Fold]:
    """Folds of about equal size that keep each group whole."""
    sizes = _sizes(recordings, key)
    folds: list[list[str]] = [[] for _ in range(min(count, len(sizes)))]
    for group in sorted(_in_natural_order(sizes), key=lambda group: -sizes[group]):
        min(folds, key=lambda fold: sum(sizes[member] for member in fold)).append(group)
    return _by_groups(recordings, key, [_in_natural_order(fold) for fold in folds])


def dealt_folds(recordings: Recordings, count: int = DEFAULT_FOLDS) -> list[Fold]:
    """Each label's takes, and the streams, are dealt out in turn."""
    pile = sorted(recordings, key=lambda recording: recording.label or "")
    count = min(count, len(pile))
    return [
        hold_out(f"fold {fold + 1}", recordings, set(pile[fold::count]).__contains__) for fold in range(count)
    ]


def leave_one_out(recordings: Recordings) -> list[Fold]:
    return [hold_out(recording.name, recordings, {recording}.__contains__) for recording in recordings]


def hold_out_groups(recordings: Recordings, key: str, groups: Sequence[str]) -> Fold:
    return hold_out(f"{key} {', '.join(groups)}", recordings, lambda r: group_of(r, key) in groups)


def _by_groups(recordings: Recordings, key: str, folds: Sequence[Sequence[str]]) -> list[Fold]:
    if len(folds) < 2:
        raise StreamsigError(f"All recordings have the same {key}. Add another, or use --protocol folds.")
    return [hold_out_groups(recordings, key, groups) for groups in folds]


def _sizes(recordings: Recordings, key: str) -> Counter[str]:
    return Counter(group_of(recording, key) for recording in recordings)


def _in_natural_order(names: Iterable[str]) -> list[str]:
    """s2 comes before s10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
