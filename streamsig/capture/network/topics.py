"""Stream names, and the topics made of them."""

from collections.abc import Sequence

from streamsig.errors import StreamsigError

MAX_NAME = 100


def checked_name(stream: str) -> str:
    if not 0 < len(stream) <= MAX_NAME or "/" in stream or not stream.isprintable():
        raise StreamsigError(
            f"A stream's name is 1 to {MAX_NAME} printable characters without '/', not {stream[:MAX_NAME]!r}."
        )
    return stream


def prefixes(kind: str, streams: Sequence[str]) -> list[str]:
    """What to subscribe to for these streams; for all, if none is named. A last `*` matches any ending.

    >>> prefixes("pose", ["cam1", "hall-*"]), prefixes("pose", [])
    (['pose/cam1/', 'pose/hall-'], ['pose/'])
    """
    names = [checked_name(stream) for stream in streams or ["*"]]
    return [f"{kind}/{name[:-1]}" if name.endswith("*") else f"{kind}/{name}/" for name in names]
