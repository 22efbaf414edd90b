"""Time and memory against the length of a recording: `python -m benchmarks.reading [HOURS...]`.

Each figure comes from a process of its own. The recording is our CSV, of the synthetic performer at 30 fps.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import print_table
from streamsig.capture.performer import perform

FPS = 30
WORK = {
    "`read_frames`": ["-c", "import sys, streamsig.capture.files as f; all(f.read_frames(sys.argv[1]))"],
    "`streamsig info`": ["-m", "streamsig", "info"],
    "`streamsig detect`": ["-m", "streamsig", "detect"],
}


def write_recording(path: Path, hours: float) -> None:
    loop = perform([2.0, "wave", 3.0, "clap", 2.0], seed=0, fps=FPS)
    header = [f"{joint}_{axis}" for joint in loop.layout.joints for axis in "xyz"]
    poses = [",".join(f"{value:.4f}" for value in pose.ravel()) for pose in loop.points]
    with path.open("w") as file:
        print("time,person", *header, sep=",", file=file)
        for frame in range(round(hours * 3600 * FPS)):
            print(f"{frame / FPS:.4f},0,{poses[frame % len(poses)]}", file=file)


def measure(arguments: list[str]) -> str:
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        write_recording(path, 0.005)
        measure([*WORK["`streamsig detect`"], str(path)])  # compiles
        for hours in map(float, sys.argv[1:] or ["0.1", "1"]):
            write_recording(path, hours)
            rows.append([f"{hours:g}", *(measure([*command, str(path)]) for command in WORK.values())])
    print_table(["Hours", *WORK], rows)


if __name__ == "__main__":
    main()
