"""Fitting the features into `max_terms` and the training into memory, by arithmetic, before any work."""

import logging
import math
from itertools import combinations

import numpy as np
import psutil
from msgspec.structs import replace

from streamsig.errors import StreamsigError
from streamsig.methods.psf.features import FeatureSet, Subposes
from streamsig.methods.psf.fitting.settings import Settings, SubposeSettings
from streamsig.methods.psf.normalisation import MAX_STEPS
from streamsig.recognition.model_file import MAX_BYTES
from streamsig.signature.chen import term_count

log = logging.getLogger("streamsig")
GB = 10**9
LEFT_FOR_LARGER_GROUPS = 5
"""One part in this many of the terms is kept from pairs for triples, and so on."""
ROWS_IN_FLIGHT = 32
_LEVEL_OF = {"S-J": "`frames`", "T-J-PSF": "`joint_paths.level`", "raw": "`raw_level`"}


def choose_features(settings: Settings, points: int, dim: int, seed: int = 0) -> FeatureSet:
    """The features of a body of `points` joints. Subposes that would pass `max_terms` are sampled."""
    chosen = []
    for kind, count in _group_counts(settings, points, dim).items():
        if count < (every := math.comb(points, kind.size)):
            log.info(
                f"Using {count:,} of the {every:,} groups of {kind.size} joints, drawn at random, to stay "
                f"within `max_terms` = {settings.max_terms:,}."
            )
        groups = _groups(points, kind.size, count, np.random.default_rng(seed))
        chosen.append(Subposes(groups, kind.level, kind.spatial, kind.temporal))
    return replace(_without_subposes(settings, points, dim), subposes=tuple(chosen))


def spare_memory(settings: Settings, points: int, dim: int, classes: int) -> int:
    """The bytes that training leaves free for keeping features. A config that cannot fit is refused."""
    counts = _group_counts(settings, points, dim)
    parts = _terms_by_setting(settings, points, dim, counts)
    terms, network, window = sum(parts.values()), settings.network, settings.stream.window
    spatial = sum(term_count(dim, kind.level) * count for kind, count in counts.items())
    weights = network.hidden * math.ceil(2 + 4 * (1 - network.drop_connect))
    floats = terms * (weights + network.batch + ROWS_IN_FLIGHT + 4 * classes + window // 4)
    need = GB + 4 * (floats + spatial * (window + MAX_STEPS * (3 + settings.evolution.lead_lag)))
    memory, usual = psutil.virtual_memory(), Settings()
    limit = int(min(settings.memory_gb * GB, 0.9 * memory.total))
    if need > limit:
        suspects = {
            "`network.hidden`": network.hidden > usual.network.hidden,
            "`network.batch`": network.batch > usual.network.batch,
            "`stream.window`": window > usual.stream.window,
            f"`max_terms` or {max(parts, key=parts.__getitem__)}": True,
        }
        raise StreamsigError(
            f"This psf config has {terms:,} terms for {points} joints in {dim}D, and training would take "
            f"about {-(-need // GB):,} GB. `memory_gb` allows {settings.memory_gb:g}, and this machine has "
            f"{memory.total // GB}. Under [psf], lower {', '.join(filter(suspects.get, suspects))}."
        )
    if 2 * 4 * terms * (classes + 2) > MAX_BYTES:
        raise StreamsigError(
            f"{terms:,} terms for {classes} labels would pass the {MAX_BYTES >> 30} GiB that a model file "
            "may hold. Under [psf], lower `max_terms`."
        )
    return max(0, min(limit, memory.available * 3 // 4) - need)


def _without_subposes(settings: Settings, points: int, dim: int) -> FeatureSet:
    return FeatureSet(
        points=points,
        dim=dim,
        frames=settings.frames,
        coordinates=settings.coordinates,
        subposes=(),
        joint_paths=settings.joint_paths,
        evolution=settings.evolution,
        raw_level=settings.raw_level,
    )


def _terms_of_a_group(settings: Settings, kind: SubposeSettings, dim: int) -> int:
    evolution = settings.evolution
    temporal = len(evolution.spans(0)) * evolution.terms(evolution.lead_lag)
    return term_count(dim, kind.level) * (kind.spatial * settings.frames + kind.temporal * temporal)


def _terms_by_setting(
    settings: Settings, points: int, dim: int, counts: dict[SubposeSettings, int]
) -> dict[str, int]:
    """The number of terms in each part of the features, by the setting that lowers it."""
    blocks = _without_subposes(settings, points, dim).blocks
    parts = {_LEVEL_OF[name]: math.prod(block.shape) for (name, _), block in blocks.items()}
    for kind, count in counts.items():
        name = f"the `level` ({kind.level}) of the subposes of size {kind.size}"
        if kind.temporal and settings.evolution.terms(settings.evolution.lead_lag) > term_count(
            dim, kind.level
        ):
            name = f"`evolution.level`, `evolution.lead_lag` or {name}"
        parts[name] = count * _terms_of_a_group(settings, kind, dim)
    return parts


def _group_counts(settings: Settings, points: int, dim: int) -> dict[SubposeSettings, int]:
    """How many groups of each kind fit: at the least, enough to hold as many joints as the body has."""
    kinds = [
        kind for kind in settings.subposes if kind.size <= points and _terms_of_a_group(settings, kind, dim)
    ]
    counts = {kind: points // kind.size for kind in sorted(kinds, key=lambda kind: kind.size)}
    least = _terms_by_setting(settings, points, dim, counts)
    if not least:
        raise StreamsigError("This psf config selects no features. Under [psf], set `coordinates = true`.")
    if (left := settings.max_terms - sum(least.values())) < 0:
        raise StreamsigError(
            f"For {points} joints in {dim}D this psf config has at least {sum(least.values()):,} terms, and "
            f"`max_terms` is {settings.max_terms:,}. Under [psf], lower {max(least, key=least.__getitem__)}, "
            "or raise `max_terms` if memory allows."
        )
    for number, kind in enumerate(counts, start=1):
        each = _terms_of_a_group(settings, kind, dim)
        offered = left if number == len(counts) else left - left // LEFT_FOR_LARGER_GROUPS
        more = min(math.comb(points, kind.size) - counts[kind], offered // each)
        counts[kind] += more
        left -= more * each
    return counts


def _groups(points: int, size: int, count: int, random: np.random.Generator) -> np.ndarray:
    """(count, size): different sets of joints, each in the body's order."""
    if (total := math.comb(points, size)) <= 4 * count:
        every = np.array(list(combinations(range(points), size)))
        return every[np.sort(random.choice(total, count, replace=False))]
    drawn: set[tuple[int, ...]] = set()
    while len(drawn) < count:
        drawn.add(tuple(sorted(random.choice(points, size, replace=False))))
    return np.array(sorted(drawn))
