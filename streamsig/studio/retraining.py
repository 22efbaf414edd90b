"""Keeping a data set's model up to date with it, and saved in it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.live.trainer import Trainer, Training
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.studio.inventory import Inventory
from streamsig.studio.journal import Change
from streamsig.training.config import Config
from streamsig.training.datasets import Dataset
from streamsig.training.datasets.dataset import SETTINGS_FILE
from streamsig.training.datasets.loading import report_skipped, survey_dataset

MODEL_FILE = "model.ssm"
DRAFT_EFFORT = 0.3
"""A draft gets this share of the config's `rehearsal.effort`."""
QUICK_SECONDS = 2.0
"""Where the last training was this quick, no draft is made."""


@dataclass(frozen=True)
class _Folder:
    """Training data that is read where it is used, in the training process."""

    root: Path
    options: ReadOptions
    unlabelled: set[Path]
    """Reading these would only cost time: minutes, for a video."""

    def __iter__(self) -> Iterator[Dataset]:
        dataset = survey_dataset(self.root, self.options, unread=self.unlabelled)
        report_skipped(dataset.skipped)
        yield dataset


@dataclass(frozen=True)
class _Job:
    training: Training
    data: _Folder
    is_draft: bool
    began: float
    """Unix time."""


class Retrainer:
    """After each change it trains a quick `draft`, and then the `model` that `streamsig train` would give.

    It does not train through the session, because a model that does not fit the source must be saved too.
    """

    def __init__(self, root: Path, config: Config, wake: Callable[[], object]) -> None:
        self.path, self.config = root / MODEL_FILE, config
        self.model: Model | None = None
        self.draft: Model | None = None
        self.error: str | None = None
        self._trainer, self._wake = Trainer(lambda model: None), wake
        self._job: _Job | None = None
        self._taught: Inventory | None = None
        self._wants_drafts = config.method == "fused"  # the others spend their time on the clips
        with suppress(StreamsigError):
            self.model = load(self.path)
            self.config = config.for_people(None, self.model.people)

    def start(self, inventory: Inventory, options: ReadOptions) -> None:
        if not inventory.examples or (self.model and self._is_current(self.model, inventory)):
            self._taught = inventory
        self.follow(inventory, options)
        self._trainer.warm_up()

    def follow(self, inventory: Inventory, options: ReadOptions) -> None:
        """Train if what is taught has changed, or if training failed: the disk may have room by now."""
        before, self._taught = self._taught, inventory
        is_alike = before is not None and _examples(before) == _examples(inventory)
        if before and is_alike and before.settings == inventory.settings and not self.error:
            return
        self.error = None
        if inventory.examples:  # a sensitivity holds without training, so it needs no draft
            unlabelled = {it.path for it in inventory.items.values()} - {it.path for it in inventory.taught}
            self._train(
                _Folder(self.path.parent, options, unlabelled), is_draft=self._wants_drafts and not is_alike
            )
        elif before and before.examples:
            if self._job:
                self._job.training.cancel()
            self.model = self.draft = self._job = None
            self._set_aside()

    def collect(self) -> None:
        """Take the result of a training that has ended."""
        if (job := self._job) is None or not job.training.done():
            return
        self._job = None
        try:
            if job.is_draft:
                self.draft = job.training.result()
                return self._train(job.data, is_draft=False)
            earlier, self.model, self.draft = self.model, job.training.result(), None
            self._wants_drafts = self.config.method == "fused" and time.time() - job.began > QUICK_SECONDS
            if earlier is None or _recipe(earlier) != _recipe(self.model):
                self._set_aside()
            self.model.save(self.path)
            os.utime(self.path, (job.began, job.began))  # so that what changed meanwhile counts as newer
        except Exception as error:
            self.error = str(error) or repr(error)

    def view(self) -> dict[str, Any]:
        job = self._job
        return {
            "training": round(job.training.progress[1], 2) if job else None,
            "refining": bool(job and not job.is_draft and self.draft),
            "saved": self.model is not None,
            "error": self.error,
        }

    def close(self) -> None:
        self._trainer.close()

    def _train(self, data: _Folder, is_draft: bool) -> None:
        effort = max(DRAFT_EFFORT * self.config.rehearsal.effort, 0.1)
        config = self.config.changed(rehearsal={"effort": effort}) if is_draft else self.config
        self._job = _Job(self._trainer.train(data, config), data, is_draft, time.time())
        self._job.training.add_done_callback(lambda _: self._wake())

    def _is_current(self, model: Model, inventory: Inventory) -> bool:
        root = self.path.parent
        folders = {item.path.parent for item in inventory.taught} - {root}
        changed = [path.stat().st_mtime_ns for path in (*folders, *root.glob(SETTINGS_FILE))]
        changed += [written for item in inventory.taught for *_, written in item.stamp]
        is_alike = model.trained_on.get("examples") == inventory.examples
        return is_alike and max(changed) <= self.path.stat().st_mtime_ns

    def _set_aside(self) -> None:
        """A model file that the studio would not make again goes to the trash."""
        if self.path.exists():
            Change(self.path.parent, "Replaced the model").discard(self.path)


def _examples(inventory: Inventory) -> object:
    """All that training uses, but for the sensitivities."""
    settings = inventory.settings.items()
    sides = {(label, it.either_hand, it.part) for label, it in settings if it.either_hand or it.part}
    return {(item.path, item.stamp) for item in inventory.taught}, sides


def _recipe(model: Model) -> bytes:
    return msgspec.json.encode(model.config | {"labels": None}, order="sorted")
