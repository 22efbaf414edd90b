"""Train the starter models, and write them into the package: `python -m benchmarks.train_starter`.

The body's needs the data sets `cmu`, `machete_kinect`, `precog` and `uiprmd`; that of the hands needs none.
"""

import dataclasses
from typing import NamedTuple

import click
import numpy as np
from msgspec.structs import replace

import streamsig
from benchmarks.starter_data import hands, scenes
from benchmarks.starter_data.motion import LAYOUT
from streamsig.methods.fused.fitting.fit import fit_clips
from streamsig.pose.recording import Recording
from streamsig.recognition.decoder import LEFT_CYCLES
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.model_file import HANDS_STARTER, STARTER
from streamsig.recognition.strokes import measured
from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal.movements import native_poses
from streamsig.training.rehearsal.variation import leg_joints
from streamsig.training.task import RunOptions

BODY_SCENES, HAND_SCENES, SCENES_FOR_CLIPS = 3000, 1000, 600
FAMILIES = ("moments", "signatures", "glds")
"""Motifs would double the file's size."""
BODY = Config().changed(
    body={"joints": LAYOUT.joints, "dims": 2, "mirror": "always"},
    rehearsal={"effort": 11},
    fused={
        "families": FAMILIES,
        "atoms": 40,
        "clip_size": 64,
        "stream_size": 192,
        "hidden": 160,
        "noise": 0.3,
    },
)
HANDS = Config().changed(
    body={"dims": 3},
    rehearsal={"effort": 4},
    fused={"families": FAMILIES, "atoms": 24, "clip_size": 24, "stream_size": 96, "hidden": 96, "noise": 0.6},
)


class Decoding(NamedTuple):
    """A label's `DecoderSettings`. Training searches for one row for all the labels of streams, and knows
    nothing of real people's idle motion, so these were chosen on the benchmarks' development inputs."""

    odds: float
    due: float
    needed: float
    sure: float
    sustain: float = 0


DECODING = {
    "wave": Decoding(2, 0, 0.2, 0.8, sustain=0.3),
    "clap": Decoding(1.5, 0, 0.26, 0.85, sustain=0.3),
    "punch": Decoding(1, 0.3, 0.35, 0.7, sustain=0.3),
    "kick": Decoding(2, 0.4, 0.3, 0.7),
    "jumping_jack": Decoding(1.5, 0.45, 0.3, 0.6),
    "squat": Decoding(2, 0.6, 0.25, 0.55),
    "sit_down": Decoding(1.5, 0.7, 0.3, 0.65),
    "stand_up": Decoding(2, 0.7, 0.35, 0.6),
    **dict.fromkeys(hands.SHAPES, Decoding(1, 0, 0.45, 0.8, sustain=1)),
    "open_palm": Decoding(1, 0, 0.75, 0.8, sustain=1),  # a swipe often begins with one
    **dict.fromkeys(("swipe_left", "swipe_right"), Decoding(1.4, 0.45, 0.44, 0.7)),
}


def body_starter(seed: int) -> Model:
    streams = [scenes.scene(number) for number in range(BODY_SCENES)]
    model = streamsig.train(streams, BODY, seed)
    clips = [clip for stream in streams[:SCENES_FOR_CLIPS] for clip in stream.clips() if clip.label]
    variant = with_short_clips(with_telling_joints(model, clips), clips)
    return finished(model, variant, "CMU motion capture, Machete, PRECOG, UI-PRMD and synthetic motion")


def hands_starter(seed: int) -> Model:
    model = streamsig.train([hands.scene(number) for number in range(HAND_SCENES)], HANDS, seed)
    return finished(model, model.variants[0], "synthetic hands")


def with_telling_joints(model: Model, clips: list[Recording]) -> Variant:
    """Only the joints that tell a label set its range, and have to be in view.

    What the arms do in a squat is up to each person, and a tracker may lose a hand while it has the wrist.
    """
    [variant] = model.variants
    body, weights, scale = variant.body, variant.joint_weights.copy(), np.ones(len(model.labels))
    arms = np.array([joint.endswith(("elbow", "wrist")) for joint in body.joints])
    for row, label in enumerate(model.labels):
        joints = leg_joints(body) if label in ("kick", "squat", "sit_down", "stand_up") else arms
        weights[row] *= joints / (weights[row] @ joints)
        poses = [native_poses(body, body.adapt(clip)) for clip in clips if clip.label == label]
        strokes = [measured(body, each, weights[row])[0] for each in poses]
        scale[row] = np.quantile(strokes, 0.3) / variant.decoder.stroke[row]
    decoder = variant.decoder
    decoder = replace(decoder, stroke=scale * decoder.stroke, cycle_stroke=scale * decoder.cycle_stroke)
    return replace(variant, joint_weights=weights, decoder=decoder)


def with_short_clips(variant: Variant, clips: list[Recording]) -> Variant:
    """The clip read-out fitted again with half of the clips cut short, as people trim theirs."""
    rng = np.random.default_rng(0)

    def shortened(clip: Recording) -> Recording:
        is_cyclic = clip.label in ("wave", "clap")
        seconds = rng.uniform(0.5, 1.2) if is_cyclic else rng.uniform(0.65, 1) * clip.duration
        return clip.between(clip.times[0], clip.times[0] + seconds)

    task = prepare([shortened(clip) if rng.random() < 0.5 else clip for clip in clips], BODY, RunOptions())
    return replace(variant, clip=fit_clips(dataclasses.replace(task, body=variant.body)).readout)


def finished(model: Model, variant: Variant, data: str) -> Model:
    """With `DECODING`, and without the figures that training measured under other settings."""
    rows = np.array([DECODING[label] for label in model.labels], float)
    decoder = replace(variant.decoder, **dict(zip(Decoding._fields, rows.T, strict=True)))
    # What is kept up must not count as over, however long it has lasted.
    path = np.where(decoder.sustain[:, None] > 0, decoder.path.clip(max=LEFT_CYCLES - 0.05), decoder.path)
    facts = {
        key: model.trained_on[key]
        for key in ("examples", "takes", "streams", "subjects", "mirrored", "seed", "parts")
    }
    facts |= {"data": f"{data}; credits in docs/starter-model.md", "terms": "any use"}
    return replace(model, variants=(replace(variant, decoder=replace(decoder, path=path)),), trained_on=facts)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(["body", "hands"]))
@click.option("--seed", default=0)
def main(names: tuple[str, ...], seed: int) -> None:
    for name, train, path in (("body", body_starter, STARTER), ("hands", hands_starter, HANDS_STARTER)):
        if name in names or not names:
            train(seed).save(path)
            print(f"Wrote {path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
