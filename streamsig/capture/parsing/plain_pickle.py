"""Unpickling arrays and plain containers, and nothing else.

Not even NumPy's own functions are handed to the pickle: given an object type, they treat the file's bytes
as pointers. It gets stand-ins that note what they were given, and arrays are built from that.
"""

import pickle
import pickletools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from streamsig.capture.parsing.array_files import decoding
from streamsig.errors import StreamsigError


class _Type:
    def __init__(self, code: str, *_: object) -> None:
        if not re.fullmatch(r"[biufSU]\d{1,4}", code):
            raise ValueError(f"arrays of type {code!r} are not allowed")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple) -> None:
        shape, kind, by_columns, data = state[-4:]
        self.values = _from_bytes(data, kind, shape, "F" if by_columns else "C")

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self.values, dtype)


def _from_bytes(data: bytes | str, kind: _Type, shape: tuple[int, ...], order: Any) -> np.ndarray:
    raw = data.encode("latin1") if isinstance(data, str) else bytes(memoryview(data))
    return np.frombuffer(raw, kind.dtype).reshape(shape, order=order)


def _whole_array(data: bytes, kind: _Type, shape: tuple[int, ...], order: str) -> _Array:
    array = _Array()
    array.values = _from_bytes(data, kind, shape, order)
    return array


_STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _Type,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda kind, data: _from_bytes(data, kind, (), "C").item(),
    "numpy.core.numeric._frombuffer": _whole_array,
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "builtins.bytes": lambda: b"",
    "collections.OrderedDict": dict,
    "collections.defaultdict": lambda *_: {},
    "builtins.list": lambda: [],
}


class _Unpickler(pickle.Unpickler):
    path: Path

    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}".replace("._core.", ".core.").replace("__builtin__", "builtins")
        if wanted not in _STAND_INS:
            raise StreamsigError(
                f"{self.path} asks for {wanted[:80]!r}. Pickles can run code, so only arrays and plain "
                "containers are read from them. Save it again with only those."
            )
        return lambda *arguments: _STAND_INS[wanted](
            *arguments
        )  # a pickle may set attributes on what it gets


def load_plain(path: Path) -> Any:
    """The pickle's content. `np.asarray` gives the values of an array in it."""
    with decoding(path, "pickle"), path.open("rb") as file:
        for operation, argument, place in pickletools.genops(file):
            # The unpickler would allocate a table up to the number under which a value is put.
            if operation.name.endswith("PUT") and (argument or 0) > (place or 0):
                raise ValueError("a reference is out of range")
        file.seek(0)
        unpickler = _Unpickler(file, encoding="latin1")
        unpickler.path = path
        return unpickler.load()
