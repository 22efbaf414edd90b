"""From the launch of `streamsig live` on a recording to its first prediction, beside the bare imports.

python -m benchmarks.launch
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.rig import ANY_PORT
from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording

ROUNDS = 9
IMPORTS = [sys.executable, "-c", "import numpy, scipy.linalg, numba"]


def imports() -> tuple[float, float]:
    """Seconds on the clock and of the processor."""
    began, used = time.perf_counter(), psutil.Process().cpu_times()
    subprocess.run(IMPORTS, check=True)
    return time.perf_counter() - began, sum(psutil.Process().cpu_times()[2:4]) - sum(used[2:4])


def first_prediction(recording: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "streamsig", "live", recording, "--json", "--states", "--no-window"]
    began = time.perf_counter()
    with psutil.Popen(
        [*command, "--publish", ANY_PORT], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as live:
        if b'"scores"' not in live.stdout.readline():
            raise RuntimeError("`streamsig live` gave no prediction.")
        result = time.perf_counter() - began, sum(live.cpu_times()[:2])
        live.terminate()
    return result


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_recording(recording := Path(folder) / "session.csv", perform([1.0, "wave", 60.0]).frames())
        os.environ["NUMBA_CACHE_DIR"] = folder
        first = first_prediction(recording)  # it compiles the kernels for the later rounds
        rounds = [(*imports(), *first_prediction(recording)) for _ in range(ROUNDS)]
    best = [min(column) for column in zip(*rounds, strict=True)]
    print(f"| Best of {ROUNDS}, s | Bare imports | `live`, starter model | Ratio |\n|{' --- |' * 4}")
    for name, bare, ours in [("On the clock", best[0], best[2]), ("Processor time", best[1], best[3])]:
        print(f"| {name} | {bare:.2f} | {ours:.2f} | {ours / bare:.2f} |")
    print(f"\nThe first run, which compiles, took {first[0]:.1f} s, and {first[1]:.1f} s of processor time.")


if __name__ == "__main__":
    main()
