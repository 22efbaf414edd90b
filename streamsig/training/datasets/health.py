"""What recordings hold and what is wrong with them, as plain values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from streamsig.capture.names import label_warnings
from streamsig.capture.stills import LOW_FPS
from streamsig.pose.clock import MAX_GAP
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.recording import Recording
from streamsig.training.datasets.dataset import Dataset
from streamsig.training.datasets.labelling import LONG_TAKE
from streamsig.training.datasets.loading import duplicates

FEW_TAKES = 3
OFTEN_MISSING = 0.5


def describe_recording(recording: Recording) -> dict[str, Any]:
    spans = recording.spans
    return {
        "label": recording.label,
        "subject": recording.subject,
        "layout": recording.layout.name,
        "joints": list(recording.layout.joints),
        "dims": recording.dims,
        "people": recording.points.shape[1],
        "frames": len(recording.times),
        "start": float(recording.times[0]),
        "seconds": round(recording.duration, 3),
        "fps": _fps(recording),
        "empty_frames": int((~recording.present.any(axis=1)).sum()),
        **(missing := _missing([recording])),
        "labels": (labels := dict(Counter(label for label, _ in _actions(recording)))),
        "spans": None if spans is None else [[round(s.start, 3), round(s.end, 3), s.label] for s in spans],
        "problems": [*_troubles(recording), *_mostly_missing(missing), *label_warnings(labels)],
    }


def describe_dataset(dataset: Dataset) -> dict[str, Any]:
    recordings = dataset.recordings
    seconds: dict[str, list[float]] = {}
    subjects: dict[str, Counter[str]] = {}
    for recording in recordings:
        for label, duration in _actions(recording):
            seconds.setdefault(label, []).append(duration)
            if recording.subject is not None:
                subjects.setdefault(recording.subject, Counter())[label] += 1
    labels = {
        label: {
            "clips": len(durations),
            "subjects": sum(label in counts for counts in subjects.values()),
            "seconds": np.quantile(durations, [0, 0.5, 1]).round(2).tolist(),
        }
        for label, durations in sorted(seconds.items())
    }
    missing = _missing(recordings)
    problems = [
        f"{recording.name}: {trouble}" for recording in recordings for trouble in _troubles(recording)
    ]
    return {
        "public": None if dataset.kind == "own" else dataset.kind,
        "recordings": len(recordings),
        "takes": sum(recording.label is not None for recording in recordings),
        "streams": sum(recording.spans is not None for recording in recordings),
        "frames": sum(len(recording.times) for recording in recordings),
        "seconds": round(sum(recording.duration for recording in recordings), 1),
        "layouts": dict(Counter(f"{recording.layout.name} {recording.dims}D" for recording in recordings)),
        "frame_rates": dict(Counter(f"{_fps(recording):.0f}" for recording in recordings).most_common()),
        "labels": labels,
        "subjects": {
            name: dict(subjects[name]) for name in sorted(subjects, key=lambda name: (len(name), name))
        },
        **missing,
        "duplicates": [[recording.name for recording in group] for group in duplicates(recordings)],
        "skipped": [{"file": entry.name, "reason": entry.reason} for entry in dataset.skipped],
        "problems": [*_label_troubles(labels), *_mostly_missing(missing), *problems],
    }


def _actions(recording: Recording) -> list[tuple[str, float]]:
    if recording.label is not None:
        return [(recording.label, recording.duration)]
    return [(span.label, span.end - span.start) for span in recording.spans or ()]


def _fps(recording: Recording) -> float:
    steps = np.diff(recording.times)
    if not len(steps):
        return 0.0
    return round(float(1 / max(steps[steps <= 3 * np.median(steps)].mean(), 1e-6)), 2)


def _missing(recordings: Sequence[Recording]) -> dict[str, dict[str, float]]:
    """`missing_joints`: the share of poses that lack each joint, from 0.1% up, the worst first.

    A hand is often out of view as a whole. That lowers its share in `hands_in_view`, and counts for no joint.
    """
    missing, total, hands = Counter[str](), Counter[str](), defaultdict(list)
    for recording in recordings:
        layout, lacking = recording.layout, np.isnan(recording.points[..., 0])[recording.present]
        expected = np.ones_like(lacking)
        for side in filter(None, layout.hands):
            own = [side + joint for joint in LAYOUTS["hand21"].joints[not layout.is_only_hands :]]
            columns = np.isin(layout.joints, own)
            hands[side.rstrip("_")].append(in_view := ~lacking[:, columns].all(axis=1))
            expected[:, columns] = in_view[:, None]
        for counts, flags in ((missing, lacking & expected), (total, expected)):
            counts.update(dict(zip(layout.joints, flags.sum(axis=0).tolist(), strict=True)))
    shares = Counter({joint: round(count / total[joint], 3) for joint, count in missing.items() if count})
    return {
        "missing_joints": {joint: share for joint, share in shares.most_common() if share},
        "hands_in_view": {side: round(float(np.concatenate(seen).mean()), 3) for side, seen in hands.items()},
    }


def _mostly_missing(missing: dict[str, dict[str, float]]) -> list[str]:
    joints = [joint for joint, share in missing["missing_joints"].items() if share >= OFTEN_MISSING]
    joints += ["both hands"] * (max(missing["hands_in_view"].values(), default=1) < 1 - OFTEN_MISSING)
    return [f"Mostly out of view: {', '.join(joints)}."] if joints else []


def _troubles(recording: Recording) -> list[str]:
    anyone, spans = recording.present.any(axis=1), recording.spans or ()
    gaps = np.diff(recording.times[anyone])
    overlap = next(
        ((a, b) for a, b in pairwise(spans) if b.start < a.end and (a.person, a.part) == (b.person, b.part)),
        None,
    )
    troubles = []
    if anyone.sum() < 2:
        troubles.append("A single frame shows no motion.")
    elif _fps(recording) < LOW_FPS:
        troubles.append(f"{_fps(recording):.3g} frames a second are too few for quick actions.")
    if anyone.mean() < 0.5:
        troubles.append(f"Nobody is in view in {1 - anyone.mean():.0%} of the frames.")
    elif len(gaps) and gaps.max() > MAX_GAP and recording.label not in (None, NONE):
        troubles.append(f"The person is lost for {gaps.max():.1f} s within the take.")
    if recording.label not in (None, NONE) and recording.duration > LONG_TAKE:
        troubles.append(f"{recording.duration:.0f} s is long for one take. Trim it, or add a label file.")
    if overlap:
        troubles.append(
            f"The labels {overlap[0].label} and {overlap[1].label} overlap at {overlap[1].start:.2f} s."
        )
    return troubles


def _label_troubles(labels: dict[str, dict]) -> list[str]:
    if not set(labels) - {NONE}:
        return ["Nothing has a label. Put takes in folders named after their actions, or add label files."]
    troubles = []
    if few := [label for label, row in labels.items() if row["clips"] < FEW_TAKES and label != NONE]:
        troubles.append(f"Fewer than {FEW_TAKES} clips: {', '.join(few)}. Record more.")
    return troubles + label_warnings(labels)
