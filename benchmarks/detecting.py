"""`detect` on a long CSV beside pushing its frames one by one."""

import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from itertools import islice
from pathlib import Path

import click

from benchmarks.tables import print_table
from benchmarks.timing import side_by_side
from streamsig import Recognizer, load
from streamsig.capture.files import read_frames
from streamsig.capture.performer import improvise
from streamsig.capture.writing import write_recording
from streamsig.cli.detect import command

FPS = 30


def seconds(path: Path, model_path: Path | None) -> dict[str, float]:
    model, frames = load(model_path), list(read_frames(path))
    arguments = [str(path), "--json", *(["--model", str(model_path)] if model_path else [])]

    def push() -> None:
        recognizer = Recognizer(model, frames[0].layout)
        for frame in frames:
            recognizer.push(frame.points, frame.time, confidence=frame.confidence)

    def detect() -> None:
        with redirect_stdout(StringIO()):
            command.main(arguments, standalone_mode=False)

    work = {
        "`push`, with the frames in memory": push,
        "`Recognizer.detect`, with the frames in memory": lambda: list(Recognizer(model).detect(frames)),
        "The command `detect`, with reading": detect,
    }
    return {name: whole / len(frames) for name, whole in side_by_side(work, 0, 3, time.process_time).items()}


@click.command(help=__doc__)
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--model", "model_path", type=click.Path(path_type=Path), help="[default: the starter model]")
@click.option("--minutes", default=20, show_default=True, help="Of the synthetic performer, without FILE.")
def main(file: Path | None, model_path: Path | None, minutes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if file is None:
            write_recording(file := Path(folder, "long.csv"), islice(improvise(fps=FPS), minutes * 60 * FPS))
        each = seconds(file, model_path)
    pushing = next(iter(each.values()))
    print_table(
        ("Work", "Microseconds a frame", "Of pushing"),
        [(name, f"{1e6 * mine:.0f}", f"{mine / pushing:.2f}") for name, mine in each.items()],
    )


if __name__ == "__main__":
    main()
