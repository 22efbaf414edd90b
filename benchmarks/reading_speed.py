"""Reading our CSV beside pyarrow and Polars, on one thread: `python -m benchmarks.reading_speed [MINUTES]`.

The peers only parse the table. `read_recording` also checks it, and tracks its people.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.reading import FPS, write_recording
from benchmarks.tables import print_table
from benchmarks.timing import side_by_side
from streamsig.capture import writing
from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.performer import perform


def write_as_recorded(path: Path, minutes: float) -> None:
    """With every digit, confidences and labels, as `record` and `convert` write it."""
    loop, rng = (
        list(perform([2.0, "wave", 3.0, "clap", 2.0], seed=0, fps=FPS).frames()),
        np.random.default_rng(0),
    )
    frames = (
        replace(
            loop[row % len(loop)], time=row / FPS, confidence=rng.uniform(0.5, 1, (1, 20)), labels=("none",)
        )
        for row in range(round(minutes * 60 * FPS))
    )
    writing.write_recording(path, frames)


def write_without_person(path: Path, minutes: float) -> None:
    write_recording(path, minutes / 60)
    path.write_text(path.read_text().replace("person,", "").replace(",0,", ","))


FILES = {
    "Four decimals": lambda path, minutes: write_recording(path, minutes / 60),
    "The same without `person`": write_without_person,
    "As `record` writes it": write_as_recorded,
}


def main(minutes: float) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"
    import polars
    from pyarrow import csv

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FILES.items():
            write(path := Path(folder, "long.csv"), minutes)
            work = {
                "pyarrow": partial(csv.read_csv, path, csv.ReadOptions(use_threads=False)),
                "Polars": partial(polars.read_csv, path),
                "whole": partial(read_recording, path),
                "frames": lambda path=path: all(read_frames(path)),
            }
            times = side_by_side(work, rounds=3, clock=time.process_time)
            peer = min(times["pyarrow"], times["Polars"])
            ours = (f"{times[key]:.2f} s, {times[key] / peer:.1f}x" for key in ("whole", "frames"))
            rows.append([name, f"{times['pyarrow']:.2f} s", f"{times['Polars']:.2f} s", *ours])
    print_table(["File", "pyarrow", "Polars", "`read_recording`", "`read_frames`"], rows)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
