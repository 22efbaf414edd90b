"""Turning what went wrong into takes."""

from collections.abc import Iterator, Sequence
from itertools import islice

from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.studio.history import EventHistory
from streamsig.studio.library import Library
from streamsig.studio.missed import LOOK_BACK_SECONDS, find_missed

COMPARED_EXAMPLES = 5


def correct(library: Library, history: EventHistory, key: int, label: str) -> str:
    """Save an event as a take of what it really was. Returns the take's name."""
    entry = history.entry(key)
    title = f"Said that {entry.event.label} was {'nothing' if label == NONE else label}"
    name, change = library.save_take(label, history.example(entry), title)
    entry.corrected = label, change
    return name


def add_missed(
    library: Library,
    history: EventHistory,
    frames: Sequence[Frame],
    model: Model | None,
    label: str,
    options: ReadOptions,
) -> str:
    """Save the recent stretch that is most like the label's examples. Returns the take's name."""
    if model is None or label not in model.labels or label not in library.inventory.examples:
        raise StreamsigError(f"Record a take of {label} under Teach first, to show what to look for.")
    frames = [frame for frame in frames if frame.time > frames[-1].time - LOOK_BACK_SECONDS]
    if any(len(frame.points) for frame in frames):
        recent = Recording.from_frames(frames, "The last seconds")
        examples = list(islice(_examples(library, label, options), COMPARED_EXAMPLES))
        for variant in model.variants_for(recent.layout, recent.dims):
            is_its_part = label in model.labels_of(variant)
            if is_its_part and (found := find_missed(variant.body, examples, recent, history.recognized())):
                take = [frame for frame in frames if found[0] <= frame.time <= found[1]]
                return library.save_take(label, take, f"Marked {label} as missed")[0]
    raise StreamsigError(
        f"Nothing like {label} went unrecognized in the last {LOOK_BACK_SECONDS:.0f} seconds. "
        "If it was taken for another gesture, correct that event; or record it under Teach."
    )


def _examples(library: Library, label: str, options: ReadOptions) -> Iterator[Recording]:
    for item in library.inventory.taught:
        if item.label == label:
            yield read_recording(item.path, options)
        elif any(span.label == label for span in item.spans or ()):
            clips = read_recording(item.path, options).clips()
            yield from (clip for clip in clips if clip.label == label and len(clip.times))
