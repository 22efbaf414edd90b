"""How training time and peak memory grow up to NTU RGB+D's size, on generated clips and all cores."""

import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import click
import numpy as np

from benchmarks.tables import print_table
from streamsig.capture.performer import take
from streamsig.evaluation.outcomes import classify
from streamsig.pose.recording import Recording
from streamsig.training.config import load_config
from streamsig.training.train import train
from streamsig.training.workers import cluster

LABELS = 60
SUBJECTS = 40
FRAMES = (50, 115)
"""At 30 a second. NTU's clips have about 80."""
TEST_CLIPS = 600
WARM_UP_CLIPS = 4


def generate(count: int, seed: int) -> list[Recording]:
    """For each label, the arms and legs swing in their own directions and rhythms; each clip varies them."""
    bodies = [take("none", subject) for subject in range(SUBJECTS)]
    layout = bodies[0].layout
    places = {"elbow": 0.5, "wrist": 0.9, "hand": 1.0, "knee": 0.25, "ankle": 0.5, "foot": 0.5}
    reach = np.zeros((len(layout), 4))
    for joint, name in enumerate(layout.joints):
        side, _, part = name.partition("_")
        limb = (side == "left") + 2 * (part in ("knee", "ankle", "foot"))
        reach[joint, limb] = places.get(part, 0)
    styles = np.random.default_rng(0)
    swings, cycles = styles.normal(0, 0.2, (LABELS, 4, 3)), styles.uniform(0.3, 2, (LABELS, 4, 3))

    rng, clips = np.random.default_rng([1, seed]), []
    for index in range(count):
        label, subject, frames = index % LABELS, index // LABELS % SUBJECTS, rng.integers(*FRAMES)
        phase = np.pi * np.linspace(0, 1, frames)[:, None, None]
        swing = swings[label] + rng.normal(0, 0.08, (4, 3))
        motion = np.sin(phase) * swing * np.cos(2 * phase * cycles[label] * rng.uniform(0.8, 1.2))
        points = bodies[subject].points[:frames] + (reach @ motion)[:, None].astype(np.float32)
        times = np.arange(frames) / 30
        clips.append(Recording(str(index), layout, times, points, label=f"a{label}", subject=str(subject)))
    return clips


def measure(count: int, scheduler: str | None) -> tuple[float, float, float, float]:
    """Wall and processor seconds, peak gigabytes with the clips themselves, and accuracy on new clips."""
    train(generate(WARM_UP_CLIPS, 2), load_config())
    clips = generate(count, 0)
    wall, processor = time.perf_counter(), time.process_time()
    with cluster(scheduler):
        model = train(clips, load_config())
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )
    return wall, processor, peak, np.mean([o.right for o in classify(model, generate(TEST_CLIPS, 1))])


def rows(counts: tuple[int, ...], scheduler: str | None) -> Iterator[tuple[str, ...]]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # a process's peak never falls
        for count in counts:
            wall, processor, peak, accuracy = fresh.submit(measure, count, scheduler).result()
            figures = wall, processor, 1000 * processor / count, peak, 100 * accuracy
            yield f"{count:,}", *(f"{figure:.1f}" for figure in figures)


@click.command(help=__doc__)
@click.argument("counts", nargs=-1, type=click.IntRange(LABELS))
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster; its time and memory are not counted.")
def main(counts: tuple[int, ...], scheduler: str | None) -> None:
    header = ("Clips", "Wall, s", "Processor, s", "Processor ms a clip", "Peak memory, GB", "Accuracy, %")
    print_table(header, rows(counts or (5_700, 19_000, 57_000), scheduler))


if __name__ == "__main__":
    main()
