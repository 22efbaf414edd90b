"""Building a landmarker model from the last MediaPipe wheel that held the networks (Apache-2.0)."""

import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from streamsig.capture.vision.cache import sha256
from streamsig.capture.vision.libraries import mediapipe

WHEEL = "mediapipe==0.10.21"
WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
# The networks are the same on every platform, so one wheel with a known checksum serves all.
_PIP_OPTIONS = "--no-deps --only-binary :all: --python-version 3.11 --platform manylinux_2_28_x86_64"
PIP_SECONDS = 600
_METADATA = b"TFLITE_METADATA"


class Network(NamedTuple):
    """A network's name in a `.task` file and in the wheel. Its input is (pixel - mean) / spread."""

    name: str
    source: str
    mean: float = 0.0
    spread: float = 255.0


def build_from_wheel(networks: Iterable[Network]) -> bytes:
    """The bytes of a `.task` file. Raises `OSError` if the wheel cannot be had."""
    mediapipe()
    bundle = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(_download_wheel(Path(folder))) as wheel,
        zipfile.ZipFile(bundle, "w", zipfile.ZIP_STORED) as task,  # MediaPipe reads no compressed bundle
    ):
        for name, source, mean, spread in networks:
            network = _with_metadata(wheel.read(f"mediapipe/modules/{source}.tflite"), mean, spread)
            task.writestr(zipfile.ZipInfo(f"{name}.tflite"), network)  # undated: every build is the same
    return bundle.getvalue()


def _download_wheel(folder: Path) -> Path:
    """Through pip, so that the user's index, proxy and certificates apply."""
    command = [sys.executable, "-P", *_pip(), "download", WHEEL, *_PIP_OPTIONS.split(), "--dest", str(folder)]
    try:
        pip = subprocess.run(
            [*command, "--quiet", "--no-input", "--disable-pip-version-check", "--retries", "1"],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PIP_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise OSError(f"pip did not get {WHEEL} within {PIP_SECONDS} s.") from error
    if pip.returncode:
        raise OSError(f"pip could not get {WHEEL}. {pip.stderr.strip().rpartition(chr(10))[2]}")
    wheel = next(folder.glob("*.whl"))
    if sha256(wheel) != WHEEL_SHA256:
        raise OSError(f"{wheel.name} from your package index has the wrong checksum.")
    return wheel


def _pip() -> list[str]:
    """Environments made by uv or pipx have no pip, but Python carries one, which runs from its wheel."""
    if find_spec("pip") is None and (ensurepip := find_spec("ensurepip")) and ensurepip.origin:
        for wheel in Path(ensurepip.origin).parent.glob("_bundled/pip-*.whl"):
            return [str(wheel / "pip")]
    return ["-m", "pip"]


def _with_metadata(network: bytes, mean: float, spread: float) -> bytes:
    """A TFLite model that says how its input is normalised, as `PoseLandmarker` demands."""
    from mediapipe.tasks.metadata import metadata_schema_py_generated as described
    from mediapipe.tasks.metadata import schema_py_generated as tflite

    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAs(network, 0))
    if any(entry.name == _METADATA for entry in model.metadata or []):
        return network
    step = described.ProcessUnitT()
    step.optionsType = described.ProcessUnitOptions.NormalizationOptions
    step.options = described.NormalizationOptionsT()
    step.options.mean, step.options.std = [mean], [spread]
    picture = described.TensorMetadataT()
    graph = described.SubGraphMetadataT()
    metadata = described.ModelMetadataT()
    picture.processUnits = [step]
    graph.inputTensorMetadata = [picture]
    graph.outputTensorMetadata = [described.TensorMetadataT() for _ in model.subgraphs[0].outputs]
    metadata.subgraphMetadata = [graph]

    buffer, entry = tflite.BufferT(), tflite.MetadataT()
    buffer.data = list(_packed(metadata, b"M001"))
    entry.name, entry.buffer = _METADATA, len(model.buffers)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or []), entry]
    return _packed(model, b"TFL3")


def _packed(table: Any, identifier: bytes) -> bytes:
    import flatbuffers

    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())
