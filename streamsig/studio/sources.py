"""The sources that the page may choose from, and how the chosen one is doing."""

import sys
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import source_kind
from streamsig.capture.sources.performer import PerformerSource
from streamsig.errors import StreamsigError
from streamsig.live.session import Session
from streamsig.pose.frame import Track

PERFORMER = "demo"
SILENT_SECONDS = 3.0
LINUX_CAMERAS = Path("/sys/class/video4linux")


def cameras() -> dict[str, str]:
    """Their names by number. Only Linux lists them; elsewhere the first few numbers are offered."""
    if sys.platform != "linux":
        return {str(number): f"Camera {number}" for number in range(3)}
    devices = [path for path in LINUX_CAMERAS.glob("video*") if (path / "index").read_text().strip() == "0"]
    return {
        path.name.removeprefix("video"): (path / "name").read_text(errors="replace").partition(":")[0].strip()
        for path in sorted(devices)
    }


class Sources:
    """A page can choose a camera, the performer, or the source that the command line named; nothing else."""

    def __init__(self, session: Session, given: str, options: ReadOptions, track: Track) -> None:
        self.id = self._given = "0" if given == "webcam" else given
        self.track, self._session, self._options = track, session, options
        self._heard: float | None = None
        self._refusal: str | None = None
        self.look_for_cameras()

    @property
    def performer(self) -> PerformerSource | None:
        return next((source for source in self._session.sources if isinstance(source, PerformerSource)), None)

    @property
    def file_options(self) -> ReadOptions:
        """For the data set's files. What the command line says about its source does not hold for them."""
        given, people = self._options, 1 if self.track == "hands" else self._options.people
        return ReadOptions(
            people=people, track=self.track, pose_model=given.pose_model, hand_model=given.hand_model
        )

    @property
    def status(self) -> str:
        if self._refusal or self._session.error:
            return "failed"
        if self._session.sources and self._session.wait(0):
            return "ended"
        if self._heard is None:
            return "starting"
        return "running" if time.monotonic() - self._heard < SILENT_SECONDS else "silent"

    def look_for_cameras(self) -> None:
        names = {"camera": f"Camera {self._given}", "pose feed": self._given}
        given = {self._given: names.get(source_kind(self._given), Path(self._given).name)}
        self._choices = given | cameras() | {PERFORMER: "Synthetic performer"}

    def check(self, source: str) -> None:
        if source not in self._choices:
            raise StreamsigError(f"There is no source {source!r} to choose. Start the studio with --source.")

    def open(self, source: str, track: Track) -> None:
        self.id, self.track, self._refusal = source, track, None
        try:
            self._session.set_sources([source], **asdict(self._source_options()))
        except StreamsigError as error:
            self._session.set_sources([])
            self._refusal = str(error)
        self._heard = None

    def hear(self) -> None:
        """A frame has come."""
        self._heard = time.monotonic()

    def arguments(self) -> list[str]:
        """The source as `streamsig live` takes it."""
        options, usual = asdict(replace(self._source_options(), track=None)), asdict(ReadOptions())
        given = {name.replace("people", "max_people"): v for name, v in options.items() if v != usual[name]}
        flags = [
            f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in given.items()
        ]
        return [self.id] * (self.id != "0") + flags

    def view(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "choices": [{"id": source, "name": name} for source, name in self._choices.items()],
            "track": self.track,
            "has_tracks": self._has_tracks,
            "status": self.status,
            "error": self._refusal or (str(self._session.error) if self._session.error else None),
            "actions": list(self.performer.names) if self.performer else [],
        }

    @property
    def _has_tracks(self) -> bool:
        return source_kind(self.id) in ("camera", "video", "performer")

    def _source_options(self) -> ReadOptions:
        options = self._options if source_kind(self.id) == source_kind(self._given) else self.file_options
        people = self.file_options.people
        return replace(options, people=people, track=self.track if self._has_tracks else None)
