"""The error that users are meant to read."""

import errno
import sys
from collections.abc import Iterable
from difflib import get_close_matches


class StreamsigError(ValueError):
    """A mistake in the input or the set-up. The message names the cause and the way out."""


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader, such as `head`, has gone. Windows says EINVAL for that."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def suggestion(given: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name.

    >>> suggestion("kinekt20", ["kinect20", "coco17"])
    "Did you mean 'kinect20'?"
    """
    names = list(known)
    close = get_close_matches(given.lower(), names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(names)}."
