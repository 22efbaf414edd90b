"""The studio's state, and what each command does to it.

All of it belongs to the thread that calls `run`. That should be the main one, where macOS asks for a camera.
"""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, TypeVar, assert_never

from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.live.session import Session
from streamsig.pose.frame import Frame, Track
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Span
from streamsig.studio import commands
from streamsig.studio.broadcast import Broadcast
from streamsig.studio.corrections import add_missed, correct
from streamsig.studio.history import EventHistory
from streamsig.studio.inventory import Inventory
from streamsig.studio.library import MAX_UPLOAD_BYTES, Library
from streamsig.studio.models import Models
from streamsig.studio.outputs import Outputs
from streamsig.studio.playback import Playbacks
from streamsig.studio.prompts import Prompter
from streamsig.studio.retraining import Retrainer
from streamsig.studio.sources import Sources
from streamsig.studio.tap import Tap
from streamsig.studio.view import data_view, mismatch
from streamsig.training.config import Config, LabelSettings

Result = TypeVar("Result")
TICK_SECONDS = 0.05


class Studio:
    def __init__(self, library: Library, source: str, options: ReadOptions, config: Config) -> None:
        self.began, self.library, self.playbacks = time.monotonic(), library, Playbacks()
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._stopping = False
        self.session = Session([])
        config = config.for_people(None, 2 if options.people == 2 else 1)  # as `record` does
        self.retrainer = Retrainer(library.root, config, wake=lambda: self._jobs.put(lambda: None))
        self.models = Models(self.session, self.retrainer.model)
        options = options.looking_for(self.retrainer.config.body.people)
        self.sources = Sources(self.session, source, options, options.track or self._taught_track())
        self._history, self._outputs = EventHistory(self.session.recent), Outputs(self.session)
        self._prompter: Prompter | None = None
        self._layout: Layout | None = None
        self._followed: Inventory | None = None
        self._notice: dict[str, Any] | None = None
        self._data_view: tuple[object, object, dict[str, Any]] = None, None, {}

    def run(self, broadcast: Broadcast) -> None:
        """Until `stop`."""
        self._broadcast, self._tap = broadcast, Tap(broadcast)
        self.session.add_sink(self._tap)
        try:
            with closing(self.retrainer):
                self._show()
                self.retrainer.start(self.library.inventory, self.sources.file_options)
                self.session.swap_model(self.models.chosen)  # loads the kernels before a frame needs them
                self.session.start()
                self._open_source(self.sources.id, self.sources.track)
                while not self._stopping:
                    with suppress(queue.Empty):
                        self._jobs.get(timeout=TICK_SECONDS)()
                    self._catch_up()
                    self._show()
        finally:
            with suppress(StreamsigError):  # the page has shown why a source failed
                self.session.stop()

    def stop(self) -> None:
        """It takes no lock, so a signal handler may call it."""
        self._stopping = True

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        """Run `work` in the studio's thread. The result comes after the view that shows its effect."""
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # what has been asked for is done, even if its tab closes

        def job() -> None:
            try:
                self._catch_up()
                result = work()
                self._catch_up()
                self._show()
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)

        self._jobs.put(job)
        return future

    def execute(self, command: commands.Command) -> str | None:
        """Returns the name of what was made or undone, if anything."""
        library = self.library
        match command:
            case commands.Refresh():
                library.refresh()
                self.sources.look_for_cameras()
            case commands.Undo():
                self._stop_recording()
                self._history.forget(change := library.undo())
                return change.title
            case commands.ChooseSource(source, track):
                self.sources.check(source)
                self._open_source(source, track)
            case commands.Act(label):
                if not (performer := self.sources.performer):
                    raise StreamsigError("Only the synthetic performer takes requests.")
                performer.improvising = False
                performer.act(label)
            case commands.AddGesture(name):
                return library.add_gesture(name)
            case commands.RenameGesture(label, name):
                self._stop_recording(label)
                return library.rename_gesture(label, name)
            case commands.DeleteGesture(label):
                self._stop_recording(label)
                library.delete_gesture(label)
            case commands.Configure(label, sensitivity, either_hand):
                given = {"sensitivity": sensitivity, "either_hand": either_hand}
                library.configure(
                    label, **{name: value for name, value in given.items() if value is not None}
                )
            case commands.Record():
                self._record(command)
            case commands.StopRecording():
                self._stop_recording()
            case commands.Trim(name, start, end):
                library.trim(name, start, end)
            case commands.Delete(name):
                library.delete(name)
            case commands.Correct(key, label):
                return correct(library, self._history, key, label)
            case commands.Missed(label):
                recent, options = self.session.recent(), self.sources.file_options
                return add_missed(library, self._history, recent, self.models.own, label, options)
            case commands.SaveLabels(name, spans):
                library.save_labels(
                    name, [Span(s.start, s.end, s.label, s.person, part=s.part) for s in spans]
                )
            case commands.SetOutput(kind, on, setting):
                self._outputs.set(kind, on, setting)
            case _:
                assert_never(command)
        return None

    def _taught_track(self) -> Track:
        layouts = {item.layout for item in self.library.inventory.taught if item.layout}
        if not any(layout.hands for layout in layouts):
            return self.models.chosen.track if self.models.own else "body"
        return "hands" if all(layout.is_only_hands for layout in layouts) else "body+hands"

    def _open_source(self, source: str, track: Track) -> None:
        self._stop_recording()
        self._history.restart()
        self.models.serve(None)
        self.session.set_sources([])
        self._catch_up(with_frames=False)
        self._layout = None
        self.sources.open(source, track)

    def _record(self, order: commands.Record) -> None:
        if self._prompter:
            raise StreamsigError(f"Takes of {self._prompter.label} are being recorded. Stop that first.")
        if self.sources.status != "running":
            raise StreamsigError("The source gives no poses, so there is nothing to record.")
        self._prompter = Prompter(order, self.library, self.session, self.sources.performer)

    def _stop_recording(self, label: str | None = None, notice: str = "") -> None:
        if self._prompter and label in (None, self._prompter.label):
            self._prompter.close()
            self._prompter = None
        if notice:
            self._notice = {"id": time.monotonic(), "text": notice}

    def _catch_up(self, with_frames: bool = True) -> None:
        """Follow what the session has sent, the folder, and training."""
        while self._tap.updates:
            update = self._tap.updates.popleft()
            for event in update.events:
                self._history.add(event, time.monotonic() - self.began)
            if update.events:
                self._outputs.note(update)
            if update.frame and with_frames:
                self._follow_frame(update.frame)
        if self._prompter and self.sources.status in ("failed", "ended"):
            self._stop_recording()
        if (performer := self.sources.performer) and (self._prompter or self.library.inventory.gestures):
            performer.improvising = False
        self._follow_training()

    def _follow_training(self) -> None:
        retrainer, inventory = self.retrainer, self.library.inventory
        if inventory is not self._followed:
            self._followed, settings = inventory, inventory.settings | retrainer.config.labels
            retrainer.follow(inventory, self.sources.file_options)
            self.models.tune({it: settings.get(it, LabelSettings()).sensitivity for it in inventory.examples})
        retrainer.collect()
        if not self._history.is_acting(time.monotonic() - self.began):  # a swap would cut the event short
            self.models.use(retrainer.draft or retrainer.model)

    def _follow_frame(self, frame: Frame) -> None:
        self.sources.hear()
        self._history.advance(frame.time)
        if len(frame.points):
            self._layout = frame.layout
            self.models.serve((frame.layout, frame.points.shape[2]))
        if prompter := self._prompter:
            try:
                prompter.push(frame)
            except StreamsigError as error:
                self._stop_recording(notice=f"The take is not saved. {error}")
            if prompter.finished:
                self._stop_recording(notice=prompter.warning)

    def _show(self) -> None:
        library, inventory, retrainer = self.library, self.library.inventory, self.retrainer
        if self._data_view[0] is not inventory or self._data_view[1] is not retrainer.model:
            self._data_view = inventory, retrainer.model, data_view(inventory, retrainer.model)
        model = self.models.view() | retrainer.view()
        folder = {"name": library.root.name, "path": str(library.root), "undo": library.journal.last}
        view = {
            "folder": folder | {"problems": inventory.problems, "upload_limit": MAX_UPLOAD_BYTES},
            "model": model,
            "source": self.sources.view() | {"mismatch": mismatch(inventory, self._layout)},
            "prompt": self._prompter and self._prompter.view(),
            "events": self._history.view(),
            "outputs": self._outputs.view(),
            "command": self._outputs.command(
                self.sources.arguments(), retrainer.path if retrainer.model else None, model["labels"]
            ),
            "opening": self.playbacks.opening,
            "notice": self._notice,
        }
        self._broadcast.show_view(self._data_view[2] | view)
