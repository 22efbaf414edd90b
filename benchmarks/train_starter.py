"""Train the starter model on Kinect recordings, and write it into the package.

The model must work on webcams, which it never sees; `starter_variety` makes up the difference.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from msgspec.structs import replace as with_fields

from benchmarks.starter_variety import Variety
from benchmarks.tables import dataset
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording
from streamsig.recognition.model_file import STARTER, save
from streamsig.training.anatomy import CORE_JOINTS
from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal.movements import native_poses
from streamsig.training.task import RunOptions
from streamsig.training.train import train

SOURCES = {
    "msr_action3d": {
        "wave": "high_arm_wave horizontal_arm_wave two_hand_wave",
        "clap": "hand_clap",
        "punch": "forward_punch side_boxing",
        "kick": "forward_kick side_kick",
        NONE: "bend jogging golf_swing",
    },
    "utkinect": {
        "wave": "waveHands",
        "clap": "clapHands",
        "sit_down": "sitDown",
        "stand_up": "standUp",
        NONE: "walk carry pickUp",
    },
    "nucla": {
        "sit_down": "sit_down",
        "stand_up": "stand_up",
        NONE: "walk_around carry drop_trash pick_up_with_one_hand donning doffing",
    },
    "precog": {
        "punch": "right_punch left_punch",
        "kick": "side_right_kick side_left_kick front_right_kick front_left_kick",
    },
    "msrc12": {NONE: "goggles bow had_enough change_weapon lift_outstretched_arms shoot push_right"},
}
MOST_OF_A_KIND = 60
TAKES_PER_LABEL = 650
CONFIG = Config().changed(
    body={"joints": CORE_JOINTS, "mirror": "always"},
    rehearsal={"effort": 3, "near_misses": 0.15},
    fused={
        "families": ("moments", "signatures", "glds"),  # motifs would double the file's size
        "atoms": 40,
        "clip_size": 64,
        "stream_size": 160,
        "hidden": 192,
        "noise": 1.0,
    },
)


def kinect_takes(rng: np.random.Generator) -> Iterator[Recording]:
    for name, labels in SOURCES.items():
        recordings = dataset(name).recordings
        clips = [clip for recording in recordings for clip in _clips(recording, name == "msrc12")]
        for label, kinds in labels.items():
            for kind in kinds.split():
                examples = [clip for clip in clips if clip.label == kind and clip.duration > 0.5]
                for index in rng.permutation(len(examples))[: MOST_OF_A_KIND // (3 if label == NONE else 1)]:
                    yield replace(examples[index], label=label, subject=f"{name} {examples[index].subject}")
        if name in ("utkinect", "precog"):
            yield from (stretch for recording in recordings for stretch in _idle_stretches(recording, name))


def _clips(recording: Recording, instants: bool) -> list[Recording]:
    if instants:
        spans = tuple(
            replace(span, start=span.start - 1.5, end=span.end + 1.5) for span in recording.spans or ()
        )
        recording = replace(recording, spans=spans)
    return recording.clips()


def _idle_stretches(stream: Recording, name: str) -> Iterator[Recording]:
    spans = sorted(stream.spans or (), key=lambda span: span.start)
    for before, after in pairwise(spans):
        stretch = stream.between(before.end + 0.3, after.start - 0.3)
        if stretch.duration > 1:
            yield replace(stretch, spans=None, label=NONE, subject=f"{name} {stream.subject}")


def training_set(rng: np.random.Generator) -> list[Recording]:
    takes = list(kinect_takes(rng))
    body = prepare(takes, CONFIG, RunOptions()).body
    variety, motions = Variety(body, rng), defaultdict(list)
    for take in takes:
        motions[str(take.label)].append((take, native_poses(body, body.adapt(take))))
    sitting = [poses[-1] for _, poses in motions["sit_down"]] + [poses[0] for _, poses in motions["stand_up"]]
    motions[NONE] += [
        (replace(take, label=NONE), variety.keeping(poses[-1])) for take, poses in motions["sit_down"] * 2
    ]
    result = []
    for label, mine in sorted(motions.items()):
        for index in range(max(TAKES_PER_LABEL, len(mine))):
            take, poses = mine[index % len(mine)]
            poses = variety.restaged(label, poses)
            if label in ("wave", "clap", "punch", NONE) and rng.random() < 0.15:
                poses = variety.seated(poses, sitting[rng.integers(len(sitting))])
            result.append(variety.filmed(take, poses))
    return result


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    recordings = training_set(np.random.default_rng(0))
    solid, flat = (train(recordings, CONFIG.changed(body={"dims": dims})) for dims in (3, 2))
    variants = [
        with_fields(v, body=with_fields(v.body, trained_layout="kinect20"))
        for v in solid.variants + flat.variants
    ]
    facts = {
        "data": "MSR Action3D, UTKinect, N-UCLA, PRECOG and MSRC-12; credits in docs/starter-model.md",
        "terms": "for demonstration and research",
    }
    save(
        with_fields(solid, variants=tuple(variants), trained_on=solid.trained_on | facts),
        STARTER,
    )
    print(f"Wrote {STARTER.name}: {STARTER.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
