"""Motions from the recordings whose terms allow any use. docs/starter-model.md credits them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.signal import find_peaks

from benchmarks.recordings import KINECT, cmu, uiprmd
from benchmarks.starter_data.motion import ARMS, FPS, LEGS, ROOT, SPINE, backwards, facing_front, motion_of
from benchmarks.tables import data_folder, dataset
from streamsig.pose.recording import Recording

MACHETE = {"punch": "combo", "kick": "kick", "exercise": "golf|cartwheel|backflip"}
UIPRMD = {"squat": "deep_squat", "sit_down": "sit_to_stand", "exercise": "hurdle|inline|shoulder"}
CMU_JACKS = {"13_29": (0.5, 5), "13_30": (0, 3), "13_31": (0, 3), "14_06": (0.5, 4), "14_14": (0.5, 4.5)}
CMU_JACKS |= {"14_20": (0, 4), "22_16": (0, 3.5), "23_15": (0, 4), "23_16": (0, 3.5)}
"""The seconds of these trials that show jumping jacks, model-labelled."""
CMU_SQUATS = ["13_29", "13_30", "14_06", "14_14", "22_14", "23_14"]
CMU_SITTING = r"sit on (step)?stool|chair|medium sit|high sit|sit down and get|B joins A"
CMU_AMBIGUOUS = (
    r"wav|punch|boxing|kick|squat|jack|\bsit|chair|get(ting)? up|traffic|signals|window|vignettes"
    r"|geri|duki|uke|bassai|empi|heian|gedan|rhyme|range ?of"
)
"""Trials that may hold one of the actions, or something too like it to teach as `none`."""
CMU_TRAVEL = r"walk|run|jog|turn|step|navigate|march"
WINDOW = 4 * FPS


@cache
def motions() -> dict[str, list[np.ndarray]]:
    """By kind: a label, or `exercise`, `travel`, `stooping` or `everyday`, which are none of the actions.

    Those of `squat` and `sit_down` are only the way down.
    """
    found = defaultdict(list)
    for kind, motion in (*_precog(), *_machete(), *_uiprmd(), *_cmu()):
        if len(motion) > 5 and np.isfinite(motion).all():
            found[kind].append(motion)
    return found


def _precog() -> Iterator[tuple[str, np.ndarray]]:
    for clip in (clip for stream in dataset("precog").recordings for clip in stream.clips()):
        if (kind := clip.label.rpartition("_")[2]) in ("punch", "kick") and clip.duration > 0.6:
            yield kind, facing_front(motion_of(clip))


def _machete() -> Iterator[tuple[str, np.ndarray]]:
    for path in sorted((data_folder() / "machete_kinect").glob("*.npz")):
        with np.load(path) as file:
            points, times = file["xyz"][:, None, :20] * file["scale"], file["t"].astype(float)
            for (first, stop), label in zip(file["span"], file["span_label"], strict=True):
                for kind in _kinds(MACHETE, label):
                    motion = motion_of(Recording(label, KINECT, times[first:stop], points[first:stop]))
                    yield kind, facing_front(_trimmed(motion, LEGS if kind == "kick" else ARMS))


def _uiprmd() -> Iterator[tuple[str, np.ndarray]]:
    for recording in uiprmd():
        for kind in _kinds(UIPRMD, recording.spans[0].label):
            if kind == "exercise":
                yield kind, motion_of(recording.clips()[3])
            else:
                yield from ((kind, descent) for descent in list(_descents(motion_of(recording)))[4:8])


def _cmu() -> Iterator[tuple[str, np.ndarray]]:
    for trial in (trial for trial in cmu() if trial.duration > 2):
        description, motion = trial.tags["description"], motion_of(trial)
        if trial.name in CMU_JACKS:
            jacks = motion_of(trial.between(*CMU_JACKS[trial.name]))
            lowest = find_peaks(-jacks[:, ARMS, 1].mean(axis=1), prominence=0.8)[0]
            yield from (("jumping_jack", facing_front(jack)) for jack in np.split(jacks, lowest)[1:-1])
        if trial.name in CMU_SQUATS or re.search(CMU_SITTING, description, re.I):
            kind = "squat" if trial.name in CMU_SQUATS else "sit_down"
            yield from ((kind, facing_front(descent)) for descent in _descents(motion))
        if description and not re.search(CMU_AMBIGUOUS, description, re.I):
            kind = "travel" if re.search(CMU_TRAVEL, description, re.I) else "everyday"
            for window in np.array_split(motion, max(len(motion) // WINDOW, 1))[:8]:
                if np.ptp(window[:, ROOT, 1]) < 0.25 and window[:, ROOT, 1].min() > 0.7:
                    yield kind, facing_front(window)
                elif window[:, SPINE, 1].min() < 0.4 and window[[0, -1], ROOT, 1].min() > 0.85:
                    yield "stooping", facing_front(window)


def _kinds(patterns: dict[str, str], label: str) -> list[str]:
    return [kind for kind, pattern in patterns.items() if re.search(pattern, label)]


def _trimmed(motion: np.ndarray, bones: list[int]) -> np.ndarray:
    speed = np.linalg.norm(np.gradient(motion[:, bones], axis=0), axis=(1, 2))
    moving = np.flatnonzero(speed > 0.3 * speed.max())
    return motion[max(moving[0] - 1, 0) : moving[-1] + 2]


def _descents(motion: np.ndarray) -> Iterator[np.ndarray]:
    """Each way from standing to a low point, and each way up from one played backwards."""
    for played in (motion, backwards(motion)):
        height = played[:, ROOT, 1]
        for lowest in find_peaks(-np.append(height, 1), prominence=0.25)[0]:
            depth = (height - height[lowest]) / (height.max() - height[lowest])
            if len(upright := np.flatnonzero(depth[:lowest] > 0.88)) and height[lowest] > 0.15:
                stop = upright[-1] + np.argmax(depth[upright[-1] :] < 0.08)
                if stop - upright[-1] < 2.5 * FPS:
                    yield played[max(upright[-1] - 2, 0) : stop + 3]
