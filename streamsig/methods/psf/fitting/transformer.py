"""The paper's features of whole clips, for other classifiers. It needs no PyTorch."""

from collections.abc import Sequence

import numpy as np
import psutil

from streamsig.errors import StreamsigError
from streamsig.methods.psf.extraction import extract
from streamsig.methods.psf.fitting.budget import GB, choose_features
from streamsig.methods.psf.fitting.settings import ClipSettings
from streamsig.methods.psf.normalisation import TORSO, Normalisation
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.signature.chen import words
from streamsig.training.config import Config

FASTEST_RATE = 30.0
STEPS = 1 << 16
"""Those of an imagined clip, by which frames and intervals are named."""


def learn_normalisation(body: Body, clips: Sequence[Recording], settings: ClipSettings) -> Normalisation:
    """The settings, checked against the clips, with the rate at which most of them were recorded."""
    if settings.align and (missing := [joint for joint in TORSO if joint not in body.joints]):
        raise StreamsigError(
            f"`align` needs the joints {', '.join(missing)}. Set it to false under [psf.clip]."
        )
    if settings.confidence and all(clip.confidence is None for clip in clips):
        raise StreamsigError(
            "These recordings give no confidence. Set `confidence = false` under [psf.clip]."
        )
    gaps = [np.median(np.diff(clip.times)) for clip in clips if len(clip.times) > 1]
    rate = min(round(1 / float(np.median(gaps)), 3), FASTEST_RATE) if gaps else FASTEST_RATE
    return Normalisation(
        max(rate, 0.01), settings.centre, settings.order, settings.align, settings.confidence
    )


def clip_features(
    body: Body, clips: Sequence[Recording], config: Config, normalisation: Normalisation, seed: int
) -> np.ndarray:
    """(clips, terms) float32 for adapted clips, not yet divided by each term's largest size.

    `normalisation` is that of the training clips, so that all are taken at one rate. `seed` draws the
    groups of joints, where `max_terms` leaves room for only some.
    """
    features = choose_features(config.psf, body.points, body.dims + normalisation.confidence, seed)
    limit = min(config.psf.memory_gb * GB, 0.9 * psutil.virtual_memory().total)
    if (need := 4 * features.size * len(clips)) > limit:
        raise StreamsigError(
            f"{features.size:,} terms for each of {len(clips):,} clips take {need / GB:,.1f} GB, and "
            f"`memory_gb` and this machine allow {limit / GB:.1f}. Under [psf], lower `max_terms`."
        )
    rows = np.empty((len(clips), features.size), np.float32)
    for row, clip in zip(rows, clips, strict=True):
        row[:] = extract(features, normalisation.motion(body, clip, body.people))
    return rows


def feature_names(body: Body, config: Config, normalisation: Normalisation, seed: int) -> list[str]:
    """For each term of `clip_features`: the paper's name for its kind, its joints, its frame or interval as
    shares of the clip, and its word. A word's letters are the axes, `t` for time, `v` for the reset's
    visibility, and a number for a delay in frames or for an axis of the whole pose."""
    axes = "xyz"[: body.dims] + "c" * normalisation.confidence
    features, joints, names = choose_features(config.psf, body.points, len(axes), seed), body.point_names, []

    def spelled(letters: Sequence[object], level: int, gap: str = "") -> list[str]:
        return [gap.join(str(letters[letter]) for letter in word) for word in words(len(letters), level)]

    for (kind, index), block in features.blocks.items():
        reset = "v" if block.temporal and block.temporal.invisibility_reset else ""
        if kind == "S-J":
            terms = list(axes)
        elif kind == "T-J-PSF":
            paths = features.joint_paths
            every = spelled(axes + "t" * (paths.time != "independent") + reset, paths.level)
            terms = np.array(every)[paths.kept(len(axes))].tolist()
        elif kind == "raw":
            terms = spelled(range(body.points * len(axes)), features.raw_level, ".")
        else:
            terms = spelled(axes, features.subposes[index].level)
        if kind == "T-S-PSF":
            delays = spelled([*range(features.evolution.lead_lag), *reset], features.evolution.level, ".")
            terms = [f"{term}/{delay}" for delay in delays for term in terms]
        if block.temporal:
            times = [f"{a / STEPS:.3g}-{b / STEPS:.3g}" for a, b in block.temporal.spans(STEPS)]
        else:
            times = [f"{step / STEPS:.3g}" for step in features.sampled(STEPS)]
        groups = ["all" if kind == "raw" else "+".join(joints[j] for j in group) for group in block.groups]
        names += [f"{kind} {group} {time} {term}" for time in times for term in terms for group in groups]
    return names
