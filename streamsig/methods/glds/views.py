"""Finding the clips that show one take from several cameras."""

import re
from collections.abc import Sequence

from streamsig.pose.recording import Recording

_VIEW = re.compile(r"_v(\d{1,3})(?=(\.\w+)?$)")


def takes_of(clips: Sequence[Recording], views: int) -> list[list[int]]:
    """The indices of each take's clips, by camera: those whose names differ only in a last `_v<number>`."""
    takes: dict[str | int, list[tuple[int, int]]] = {}
    for index, clip in enumerate(clips):
        if views > 1 and (view := _VIEW.search(clip.name)):
            takes.setdefault(_VIEW.sub("", clip.name), []).append((int(view[1]), index))
        else:
            takes[index] = [(0, index)]
    return [[index for _, index in sorted(take)] for take in takes.values()]
