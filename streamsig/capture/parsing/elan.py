"""ELAN's annotation files, through `pympi`."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from streamsig.capture.parsing.array_files import decoding
from streamsig.capture.parsing.extras import import_extra
from streamsig.capture.parsing.text import shown
from streamsig.errors import StreamsigError

_LABEL_TIER = re.compile("(label|gesture|action|behaviou?r)s?", re.IGNORECASE)


def read_annotations(path: Path, recording: str) -> list[tuple[float, float, str]]:
    """Start, end and text, in seconds of the video named `recording`, from the tier that holds labels."""
    pympi = import_extra("pympi", "elan", path)
    with decoding(path, "ELAN"):
        document = pympi.Eaf(str(path), suppress_version_warning=True)
        tiers = {
            name: rows
            for name, (aligned, referring, *_) in document.tiers.items()
            if (rows := aligned or referring)
        }
        chosen = [name for name in tiers if _LABEL_TIER.fullmatch(name)] or list(tiers)
        if len(chosen) > 1:
            raise StreamsigError(
                f"{path} has the tiers {', '.join(map(shown, chosen[:8]))}. "
                "In ELAN, name the one to use `label`."
            )
        annotations = [row[:3] for name in chosen for row in document.get_annotation_data_for_tier(name)]
        if any(None in row[:2] for row in annotations):
            raise StreamsigError(f"{path}: some annotations of {shown(chosen[0])} have no time. Align them.")
        origins = {
            PurePosixPath(unquote(media.get("MEDIA_URL", ""))).stem: int(media.get("TIME_ORIGIN") or 0)
            for media in document.media_descriptors
        }
    origin = origins.get(recording, next(iter(origins.values()), 0))
    return [((start + origin) / 1e3, (end + origin) / 1e3, text or "") for start, end, text in annotations]
