"""Reading JSON: a small file at once, or a long list item by item."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from streamsig.capture.parsing.text import fault, numbered_lines, open_text
from streamsig.errors import StreamsigError

Item = TypeVar("Item")
MAX_ITEM = 4_000_000
"""Characters in one item of a list, such as a frame."""
_CHUNK = 262_144
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_WAY_OUT = "Export it again, or name its format with --format."


def read_json(path: Path, kind: type[Item]) -> Item:
    with open_text(path) as file:
        text = file.read()
    try:
        return msgspec.json.decode(text, type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise StreamsigError(f"{path}: {error}. {_WAY_OUT}") from None


def json_lines(path: Path, kind: type[Item]) -> Iterator[Item]:
    """The items of a file that has one on each line."""
    decoder = msgspec.json.Decoder(kind, strict=False)
    for number, line in numbered_lines(path):
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise fault(path, number, f"broken JSON ({error})") from None


def json_items(path: Path, kind: type[Item], key: str | None = None) -> Iterator[Item]:
    """The items of the file's list, or of the list under `key`, without holding the file in memory."""
    decoder = json.JSONDecoder()
    with open_text(path) as file:
        text, earlier_lines = file.read(_CHUNK), 0
        if not (opening := re.search(rf'"{key}"\s*:\s*\[' if key else r"\A\s*\[", text)):
            raise StreamsigError(f"{path} does not start with a list of {key or 'records'}. {_WAY_OUT}")
        place = opening.end()
        while True:
            if gap := _BETWEEN_ITEMS.match(text, place):
                place = gap.end()
            if text.startswith("]", place):
                return
            try:
                value, end = decoder.raw_decode(text, place)
                item = msgspec.convert(value, kind, strict=False)
            except (ValueError, RecursionError, msgspec.ValidationError) as error:
                unfinished = isinstance(error, json.JSONDecodeError) and len(text) - place < MAX_ITEM
                if not (unfinished and (more := file.read(_CHUNK))):
                    line = 1 + earlier_lines + text.count("\n", 0, getattr(error, "pos", place))
                    raise fault(
                        path, line, f"broken JSON ({getattr(error, 'msg', error)})", _WAY_OUT
                    ) from None
                earlier_lines += text.count("\n", 0, place)
                text, place = text[place:] + more, 0
            else:
                place = end
                yield item
