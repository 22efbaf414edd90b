from pathlib import Path

from streamsig.capture.assembly import to_recording
from streamsig.capture.files import read_takes, take_name
from streamsig.capture.formats import recognize_format
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.training.datasets.dataset import Dataset, Skipped


def load_dataset(path: Path | str, options: ReadOptions | None = None) -> Dataset:
    recordings, skipped = [], []
    for file in sorted(Path(path).rglob("*")):
        if file.is_file() and file.suffix != ".mat" and (known := recognize_format(file)):
            for take in read_takes(file, options, known):
                try:
                    recordings.append(to_recording(take, take_name(file, take)))
                except StreamsigError as error:
                    skipped.append(Skipped(str(file), str(error)))
    return Dataset(Path(path).name, tuple(recordings), take.dataset, take.people, tuple(skipped))
