"""The splits that public data sets are known by."""

from dataclasses import replace

from streamsig.evaluation.duplicates import find_duplicates
from streamsig.evaluation.folds import Fold, Recordings, hold_out, hold_out_groups, number_of
from streamsig.pose.recording import Recording

MSR_SUBSETS = {
    "AS1": {2, 3, 5, 6, 10, 13, 18, 20},
    "AS2": {1, 4, 7, 8, 9, 11, 12, 14},
    "AS3": {6, 14, 15, 16, 17, 18, 19, 20},
}
SBU_FOLDS = (
    "s01s02 s03s04 s05s02 s06s04",
    "s02s03 s02s07 s03s05 s05s03",
    "s01s03 s01s07 s07s01 s07s03",
    "s02s01 s02s06 s03s02 s03s06",
    "s04s02 s04s03 s04s06 s06s02 s06s03",
)
MHAD_TRAINING_SUBJECTS = range(1, 8)
# Those above 38 belong to the 120-class release.
NTU_TRAINING_SUBJECTS = {
    *(1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38),
    *(45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78),
    *(80, 81, 82, 83, 84, 85, 86, 89, 91, 92, 93, 94, 95, 97, 98, 100, 103),
}
TEACHING_MIN_INSTANTS = 8
TEACHING_INSTANTS = 3
SECONDS_BEFORE, SECONDS_AFTER = 1.3, 0.9


def odd_subjects_train(recordings: Recordings) -> list[Fold]:
    return [hold_out("even subjects", recordings, lambda r: number_of(r) % 2 == 0)]


def odd_and_even(recordings: Recordings) -> list[Fold]:
    [fold] = odd_subjects_train(recordings)
    return [fold, Fold("odd subjects", fold.test, fold.train)]


def msr_cross_subject(recordings: Recordings) -> list[Fold]:
    """On the 557 clips that papers use; the other ten are badly tracked."""
    return odd_subjects_train([r for r in recordings if r.tags.get("listed") != "no"])


def msr_subsets(recordings: Recordings) -> list[Fold]:
    return [
        replace(fold, name=name)
        for name, actions in MSR_SUBSETS.items()
        for fold in msr_cross_subject([r for r in recordings if number_of(r, "action") in actions])
    ]


def nucla_cross_view(recordings: Recordings) -> list[Fold]:
    return [hold_out("camera 3", recordings, lambda r: number_of(r, "view") == 3)]


def nucla_without_duplicates(recordings: Recordings) -> list[Fold]:
    [fold] = nucla_cross_view(recordings)
    duplicates = find_duplicates(fold.train, fold.test)
    return [replace(fold, test=[clip for clip in fold.test if clip not in duplicates])]


def sbu_folds(recordings: Recordings) -> list[Fold]:
    return [hold_out_groups(recordings, "pair", pairs.split()) for pairs in SBU_FOLDS]


def jhmdb_splits(recordings: Recordings) -> list[Fold]:
    return [
        Fold(
            f"split {split}",
            [r for r in recordings if r.tags.get(f"split{split}") == "train"],
            [r for r in recordings if r.tags.get(f"split{split}") == "test"],
        )
        for split in (1, 2, 3)
    ]


def stored_split(recordings: Recordings, train: str, test: str) -> list[Fold]:
    """An annotation file's own split, whose sides have become tags."""
    return [Fold(test, [r for r in recordings if train in r.tags], [r for r in recordings if test in r.tags])]


def mhad_cross_subject(recordings: Recordings) -> list[Fold]:
    return [hold_out("subjects 8 to 12", recordings, lambda r: number_of(r) not in MHAD_TRAINING_SUBJECTS)]


def ntu_cross_subject(recordings: Recordings) -> list[Fold]:
    return [hold_out("test subjects", recordings, lambda r: number_of(r) not in NTU_TRAINING_SUBJECTS)]


def ntu_cross_view(recordings: Recordings) -> list[Fold]:
    return [hold_out("camera 1", recordings, lambda r: number_of(r, "view") == 1)]


def teaching(recordings: Recordings, takes: int = TEACHING_INSTANTS) -> list[Fold]:
    """MSRC-12: each person teaches every gesture from its first instants, and goes on performing it."""
    by_subject: dict[int, dict[int, Recording]] = {}
    for stream in sorted(recordings, key=lambda recording: recording.name):
        if len(stream.spans or ()) >= TEACHING_MIN_INSTANTS:
            by_subject.setdefault(number_of(stream), {}).setdefault(number_of(stream, "action"), stream)
    return [
        Fold(
            f"subject {subject}",
            [take for stream in streams.values() for take in _takes(stream, takes)],
            [_after_the_takes(stream) for stream in streams.values()],
        )
        for subject, streams in sorted(by_subject.items())
    ]


def untaught(recordings: Recordings) -> list[Fold]:
    """As `teaching`, once with only the odd-numbered gestures taught and once with only the even ones."""

    def gestures(group: Recordings, parity: int) -> Recordings:
        return [recording for recording in group if number_of(recording, "action") % 2 == parity]

    return [
        Fold(
            f"{fold.name}, {half} gestures",
            gestures(fold.train, parity),
            gestures(fold.test, parity),
            untaught=gestures(fold.test, 1 - parity),
        )
        for fold in teaching(recordings)
        for parity, half in [(1, "odd"), (0, "even")]
    ]


def _instants(stream: Recording) -> list[float]:
    return [(span.start + span.end) / 2 for span in stream.spans or ()]


def _takes(stream: Recording, count: int) -> list[Recording]:
    spans = [
        replace(span, start=instant - SECONDS_BEFORE, end=instant + SECONDS_AFTER)
        for span, instant in zip(stream.spans or (), _instants(stream), strict=True)
    ]
    return replace(stream, spans=tuple(spans[:count])).clips()


def _after_the_takes(stream: Recording) -> Recording:
    last_taught, first_tested = _instants(stream)[TEACHING_INSTANTS - 1 : TEACHING_INSTANTS + 1]
    rest = stream.between((last_taught + first_tested) / 2, stream.times[-1])
    return replace(rest, spans=(stream.spans or ())[TEACHING_INSTANTS:])
