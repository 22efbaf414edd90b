"""The default model's accuracy on labelled streams and clips: `python -m benchmarks.accuracy [ROW...]`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import click
import numpy as np

from benchmarks.tables import dataset, print_table
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import Evaluation, cross_validate, score_fold, train_fold
from streamsig.pose.body import most_active
from streamsig.pose.recording import Recording
from streamsig.training.config import Config, load_config
from streamsig.training.task import RunOptions

Line = tuple[str, ...]
HEADER = ("Measure", "Floor", "Goal", "Measured", "MiniRocket", "Calibration error")
MISSING = 0.1
CLIP_SETS = {
    "msr_action3d": ("cross-subject", "MSR Action3D, 20 classes", "92", "97"),
    "utkinect": ("cross-subject", "UTKinect clips, odd and even subjects", "96.5", "99"),
    "sbu": ("five-folds", "SBU", "97", "99"),
    "jhmdb": ("splits", "JHMDB-14", "82", "87"),
    "nucla": ("cross-view-no-twins", "N-UCLA cross-view, without twins", "89", "96"),
}
FAMILIES = {
    "Moments": ("moments",),
    "Moments and signatures": ("moments", "signatures"),
    "Moments and gLDS": ("moments", "glds"),
    "Moments and motifs": ("moments", "motifs"),
    "All but motifs": ("moments", "signatures", "glds"),
    "All four": ("moments", "signatures", "glds", "motifs"),
}


def at_10_fps(stream: Recording, rng: np.random.Generator) -> Recording:
    return stream.select(slice(None, None, 3))


def without_frames(stream: Recording, rng: np.random.Generator) -> Recording:
    return stream.select(rng.random(len(stream.times)) >= MISSING)


def without_joints(stream: Recording, rng: np.random.Generator) -> Recording:
    lost = rng.random(stream.points.shape[:3]) < MISSING
    return replace(stream, points=np.where(lost[..., None], np.nan, stream.points))


DAMAGE = {
    "at 10 fps": at_10_fps,
    "with 10% of frames missing": without_frames,
    "with 10% of joints missing": without_joints,
}


def evaluated(name: str, protocol: str, config: Config, run: RunOptions) -> Evaluation:
    data = dataset(name)
    return cross_validate(data, get_protocol(data, protocol), config.for_people(None, data.people), run)


def f1_line(evaluation: Evaluation, measure: str, floor: str, goal: str) -> Line:
    scores = evaluation.event_scores()
    return measure, floor, goal, f"{scores.f1:.3f}", "", f"{scores.calibration_error:.3f}"


def precog(config: Config, run: RunOptions) -> Iterator[Line]:
    protocol = get_protocol(dataset("precog"), "streams")
    trained = [(train_fold(fold, config, run), fold) for fold in protocol.folds(dataset("precog"))]

    def under(damage: Callable[[Recording, np.random.Generator], Recording]) -> Evaluation:
        rng = np.random.default_rng(0)
        damaged = [
            (model, replace(fold, test=[damage(s, rng) for s in fold.test])) for model, fold in trained
        ]
        return Evaluation([score_fold(model, fold, protocol.rule) for model, fold in damaged])

    whole = under(lambda stream, rng: stream)
    yield f1_line(whole, "PRECOG: event F1 at IoU 0.5", "0.88", "0.95")
    yield "PRECOG: median delay, s", "0.30", "0.20", f"{whole.event_scores().median_delay:.3f}", "", ""
    for name, damage in DAMAGE.items():
        lost = whole.event_scores().f1 - under(damage).event_scores().f1
        yield f"PRECOG: F1 lost {name}", "0.05", "0.01", f"{lost:.3f}", "", ""


def streams(
    name: str, protocol: str, measure: str, floor: str, goal: str, config: Config, run: RunOptions
) -> Iterator[Line]:
    yield f1_line(evaluated(name, protocol, config, run), measure, floor, goal)


def clips(name: str, config: Config, run: RunOptions) -> Iterator[Line]:
    protocol, measure, floor, goal = CLIP_SETS[name]
    evaluation = evaluated(name, protocol, config, run)
    scores, peer = evaluation.clip_scores(), minirocket_accuracy(evaluation, dataset(name).people)
    yield (
        measure,
        floor,
        goal,
        f"{100 * scores.accuracy:.1f}",
        f"{100 * peer:.1f}",
        f"{scores.calibration_error:.3f}",
    )


def minirocket_accuracy(evaluation: Evaluation, people: int) -> float:
    """On the same folds, with the same people in the same order."""
    from benchmarks.minirocket import MiniRocket

    def joints(clip: Recording) -> np.ndarray:
        points = most_active(clip, clip.layout, clip.dims, people).points
        return points.reshape(len(clip.times), -1, clip.dims)

    accuracies = []
    for fold in (outcome.fold for outcome in evaluation.folds):
        model = MiniRocket([joints(clip) for clip in fold.train], [clip.label for clip in fold.train])
        given = model.predict([joints(clip) for clip in fold.test])
        accuracies.append(np.mean(given == [clip.label for clip in fold.test]))
    return float(np.mean(accuracies))


def families(config: Config, run: RunOptions, names: list[str]) -> Iterator[Line]:
    configs = [config.changed(fused={"families": chosen}) for chosen in FAMILIES.values()]
    for name in names:
        protocol, measure, *_ = CLIP_SETS[name]
        yield (
            measure,
            *(f"{100 * evaluated(name, protocol, c, run).clip_scores().accuracy:.1f}" for c in configs),
        )


ROWS: dict[str, Callable[[Config, RunOptions], Iterator[Line]]] = {
    "precog": precog,
    "msrc12": partial(streams, "msrc12", "streams", "MSRC-12: F1 within 333 ms", "0.73", "0.85"),
    "utkinect-streams": partial(
        streams, "utkinect", "streams", "UTKinect streams: event F1 at IoU 0.25", "0.78", "0.90"
    ),
    **{name: partial(clips, name) for name in CLIP_SETS},
}


@click.command(help="Measure these rows, or all. `families` shows what each family of features adds.")
@click.argument("names", nargs=-1, type=click.Choice([*ROWS, "families"]))
@click.option("--config", "config_name", default="default", metavar="NAME_OR_FILE", show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(names: tuple[str, ...], config_name: str, seed: int) -> None:
    config, names = load_config(config_name), names or (*ROWS, "families")
    if rows := [ROWS[name] for name in names if name in ROWS]:
        print_table(HEADER, (line for row in rows for line in row(config, RunOptions(seed))))
    if "families" in names:
        clip_sets = [name for name in names if name in CLIP_SETS] or list(CLIP_SETS)
        print_table(("Clips: accuracy, %", *FAMILIES), families(config, RunOptions(seed), clip_sets))


if __name__ == "__main__":
    main()
