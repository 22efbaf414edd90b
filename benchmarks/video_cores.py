"""A long video through `streamsig convert` with one tracker and with one a core, and how the results differ.

python -m benchmarks.video_cores [VIDEO] [OPTION...]

It measures time on the clock, so the machine must be quiet. In both runs the decoder may use every core.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np

from benchmarks.tables import data_folder, print_table
from streamsig.capture.files import read_frames
from streamsig.capture.vision.model_files import HAND_MODEL, POSE_MODEL


def convert(arguments: list[str], cores: int, folder: Path) -> tuple[float, list[np.ndarray]]:
    """Seconds, and each frame's points."""
    settings = {
        "LOKY_MAX_CPU_COUNT": str(cores),
        "STREAMSIG_CACHE": str(folder),
        "STREAMSIG_POSE_MODEL": str(POSE_MODEL.find()),
        "STREAMSIG_HAND_MODEL": str(HAND_MODEL.find()),
    }
    command = [sys.executable, "-m", "streamsig", "convert", *arguments, "-o", folder / "poses.csv"]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
    return time.perf_counter() - start, [frame.points for frame in read_frames(folder / "poses.csv")]


def main() -> None:
    arguments = sys.argv[1:] or [str(data_folder() / "talking/one-by-one-person-detection.mp4")]
    cores = joblib.cpu_count()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        (slow, one), (fast, many) = (
            convert(arguments, 1, Path(first)),
            convert(arguments, cores, Path(second)),
        )
    pairs = [(a[0, :, :2], b[0, :, :2]) for a, b in zip(one, many, strict=True) if len(a) and len(b)]
    gaps = [
        np.nanmedian(np.linalg.norm(a - b, axis=1)) / np.nanmax(np.ptp(a[~np.isnan(a[:, 0])], 0))
        for a, b in pairs
    ]
    figures = {
        "Frames": str(len(one)),
        "One tracker": f"{slow:.1f} s",
        f"{cores} trackers": f"{fast:.1f} s",
        "Times as fast": f"{slow / fast:.2f}",
        "Frames with other people": str(sum(len(a) != len(b) for a, b in zip(one, many, strict=True))),
        "Difference, of a pose's size: median, 95th percentile": "{:.2%}, {:.2%}".format(
            *np.nanpercentile(gaps, [50, 95])
        ),
    }
    print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
