"""`streamsig train` on MSR Action3D beside a MiniRocket script, as whole commands on one thread; and teaching
gestures of MSRC-12 from three takes each in a warm process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

import streamsig
from benchmarks.tables import data_folder, dataset, print_table
from streamsig.evaluation.protocols import get_protocol

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1"
)


def seconds(*arguments: object) -> tuple[float, float]:
    """Processor and wall time of `python -m ARGUMENTS`."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return processor, time.perf_counter() - start


def teaching_seconds(gestures: int) -> tuple[float, float]:
    """Processor and wall time, on all cores."""
    takes = get_protocol(dataset("msrc12"), "teaching").folds(dataset("msrc12"))[0].train[: 3 * gestures]
    processor, wall = time.process_time(), time.perf_counter()
    streamsig.train(takes)
    return time.process_time() - processor, time.perf_counter() - wall


@click.command(help=__doc__)
@click.option("--rounds", default=3, show_default=True, help="They take turns, and each one's best counts.")
def main(rounds: int) -> None:
    data = data_folder() / "msr_action3d"
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            (
                seconds("streamsig", "train", data, "-o", Path(folder, f"{turn}.ssm")),
                seconds("benchmarks.minirocket", data, Path(folder, f"{turn}.pickle")),
            )
            for turn in range(rounds)
        ]
    ours, theirs = (min(times) for times in zip(*runs, strict=True))
    print_table(
        ("Seconds", "streamsig train", "MiniRocket script", "Times as long"),
        [
            (clock, f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}")
            for clock, a, b in zip(("Processor", "Wall"), ours, theirs, strict=True)
        ],
    )
    best = {gestures: min(teaching_seconds(gestures) for _ in range(rounds)) for gestures in (6, 12)}
    print_table(
        ("Gestures", "Processor seconds", "Wall seconds"),
        [(str(gestures), f"{processor:.1f}", f"{wall:.1f}") for gestures, (processor, wall) in best.items()],
    )


if __name__ == "__main__":
    main()
