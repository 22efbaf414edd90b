"""The `.ssm` file: a zip of `model.json` and NumPy arrays. Nothing in it is ever run."""

import io
import math
import zipfile
import zlib
from functools import reduce
from importlib import import_module
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np

from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.pose.frame import Track
from streamsig.recognition.decoder import DecoderSettings
from streamsig.recognition.legacy import ThresholdSettings, TimedReadout
from streamsig.recognition.model import Model

FORMAT, LAST_WITHOUT_PHASES = 4, 3
METHODS = ("fused", "psf", "glds")
STARTER, HANDS_STARTER = (Path(__file__).with_name(name) for name in ("starter.ssm", "hands_starter.ssm"))
STARTERS = {"body": [STARTER], "hands": [HANDS_STARTER], "body+hands": [STARTER, HANDS_STARTER]}
MAX_BYTES = 4 << 30
MAX_JSON_BYTES = 64 << 20
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, TokenError, SyntaxError),
    *(ValueError, LookupError, TypeError, ArithmeticError, AttributeError, RuntimeError, EOFError, OSError),
)


class _Header(msgspec.Struct):
    streamsig_format: int
    method: str = ""


def save(model: Model, path: str | PathLike[str]) -> None:
    """Write the model in one step: an earlier file at `path` is either replaced or left intact."""
    arrays: dict[str, np.ndarray] = {}

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise NotImplementedError(f"A model cannot hold a {type(value).__name__}.")
        arrays[name := f"{len(arrays)}.npy"] = np.ascontiguousarray(value)
        return name

    version = FORMAT if isinstance(model.variants[0].decoder, DecoderSettings) else LAST_WITHOUT_PHASES
    document = {"streamsig_format": version, **msgspec.to_builtins(model, enc_hook=store)}
    # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
    with atomic_write(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), msgspec.json.encode(document))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


def load(path: str | PathLike[str] | None = None, *, track: Track | None = None) -> Model:
    """Read a model file. With no path, give the starter model for what is tracked, by default the body."""
    if path is not None:
        return _read_model(Path(path))
    if (paths := STARTERS.get(track or "body")) is None:
        raise StreamsigError(f"track is body, hands or body+hands, not {track!r}.")
    return reduce(Model.joined, map(_read_model, paths))


def _read_model(path: Path) -> Model:
    try:
        file = path.open("rb")
    except OSError as error:
        raise StreamsigError(f"Cannot open the model {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            document = _read(archive, "model.json", MAX_JSON_BYTES)
            header = msgspec.json.decode(document, type=_Header)
            if header.streamsig_format <= FORMAT:
                return _decode(archive, document, header)
    except _DAMAGE as error:
        raise StreamsigError(
            f"{path} is not a streamsig model, or is damaged or cut short ({error}). "
            "Copy it again, or make one with `streamsig train`."
        ) from error
    raise StreamsigError(
        f"{path} has model format {header.streamsig_format}, from a newer streamsig; this one reads up to "
        f"format {FORMAT}. Upgrade streamsig."
    )


def stored_format(path: Path) -> int:
    """The format of a file that `load` has accepted."""
    with zipfile.ZipFile(path) as archive:
        document = _read(archive, "model.json", MAX_JSON_BYTES)
    return msgspec.json.decode(document, type=_Header).streamsig_format


def _decode(archive: zipfile.ZipFile, document: bytes, header: _Header) -> Model:
    if header.streamsig_format < 1 or header.method not in METHODS:
        raise ValueError("unknown format or method")
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_BYTES >> 30} GiB")
    method = import_module(f"streamsig.methods.{header.method}")
    arrays: dict[str, np.ndarray] = {}

    def fetch(_: type, name: str) -> np.ndarray:
        if name not in arrays:
            arrays[name] = _array(_read(archive, name, MAX_BYTES))
        return arrays[name]

    kinds = [method.ClipReadout, method.StreamReadout, DecoderSettings]
    if header.streamsig_format <= LAST_WITHOUT_PHASES:
        kinds[1:] = TimedReadout if header.method == "fused" else method.StreamReadout, ThresholdSettings
    kind = Model[*kinds]  # type: ignore[valid-type]
    return msgspec.json.decode(document, type=kind, dec_hook=fetch)


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > limit or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is too large or packed in an unknown way")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _array(data: bytes) -> np.ndarray:
    """As `np.load`, but the header cannot make it allocate more than the data holds."""
    file = io.BytesIO(data)
    np.lib.format.read_magic(file)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    if fortran or dtype.kind not in "fiub" or not dtype.isnative or dtype.itemsize > 8:
        raise ValueError("an array does not hold plain numbers")
    return np.frombuffer(data, dtype, math.prod(shape), file.tell()).reshape(shape).copy()
