"""The data set's model: training it after each change, saving it, and running it where it fits."""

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
from streamsig.live.session import Session
from streamsig.live.trainer import Trainer, Training
from streamsig.pose.layouts import Layout
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.studio.inventory import Inventory
from streamsig.studio.journal import Change
from streamsig.training.config import Config
from streamsig.training.datasets import Dataset, load_dataset

MODEL_FILE = "model.ssm"
_LEGS = ("knee", "ankle", "foot", "heel", "toe")


@dataclass(frozen=True)
class _Folder:
    """Training data that is read where it is used, in the training process."""

    root: Path
    options: ReadOptions

    def __iter__(self) -> Iterator[Dataset]:
        yield load_dataset(self.root, self.options)


class Models:
    """Until the folder has a model of its own, the starter model runs.

    It has a trainer of its own, because a model that does not fit the running source must still be saved.
    """

    def __init__(self, session: Session, root: Path, config: Config, wake: Callable[[], object]) -> None:
        self.path, self.version = root / MODEL_FILE, 0
        self.own: Model | None = None
        self.error: str | None = None
        self._session, self.config, self._wake = session, config, wake
        self._trainer, self._starter = Trainer(lambda model: None), load()
        self._training: tuple[Training, float] | None = None
        self._taught: object = None
        self._inventory = Inventory()
        self._skeleton: tuple[Layout, int] | None = None
        with suppress(StreamsigError):
            self.own = load(self.path)
            self.config = config.for_people(None, self.own.people)

    @property
    def chosen(self) -> Model:
        return self.own or self._starter

    def start(self, inventory: Inventory, options: ReadOptions) -> None:
        """Train if the folder has changed since its model was trained."""
        if self.own and (not inventory.examples or self._is_current(self.own, inventory)):
            self._taught = _content(inventory)
        self.follow(inventory, options)
        self._trainer.warm_up()
        self._session.swap_model(self.chosen)  # loads the kernels before the first frame needs them

    def follow(self, inventory: Inventory, options: ReadOptions) -> None:
        """Train if what is taught has changed. Sensitivities hold at once."""
        if inventory is self._inventory:
            return
        had_examples, self._inventory = bool(self._inventory.examples), inventory
        self._tune()
        if self._taught == (taught := _content(inventory)):
            return
        self._taught, self.error = taught, None
        if inventory.examples:
            training = self._trainer.train(_Folder(self.path.parent, options), self.config)
            training.add_done_callback(lambda _: self._wake())
            self._training = training, time.time()
        elif had_examples:
            if self._training:
                self._training[0].cancel()
            self.own = self._training = None
            self._set_aside()
            self._run()

    def retry(self) -> None:
        """If training failed, try again with the next inventory. The disk may have room by now."""
        if self.error:
            self._taught = None

    def collect(self) -> None:
        """Run and save a model that has been trained."""
        if self._training is None or not self._training[0].done():
            return
        (training, began), self._training = self._training, None
        try:
            earlier, self.own = self.own, training.result()
            self._run()
            if earlier is None or _recipe(earlier) != _recipe(self.own):
                self._set_aside()
            self.own.save(self.path)
            os.utime(self.path, (began, began))  # so that what changed meanwhile counts as newer
        except Exception as error:
            self.error = str(error) or repr(error)

    def serve(self, skeleton: tuple[Layout, int] | None) -> None:
        """Say what the source gives. Until then no model runs: one that does not fit would stop it."""
        if skeleton is None or skeleton != self._skeleton:
            self._skeleton = skeleton
            self._run()

    def close(self) -> None:
        self._trainer.close()

    def view(self) -> dict[str, Any]:
        served, objection = self._fit()
        origin = "own" if self.own else "starter" if served else None
        return {
            "origin": origin,
            "labels": list(self.chosen.labels) if self.own else served,
            "version": self.version,
            "training": round(self._training[0].progress[1], 2) if self._training else None,
            "error": self.error,
            "objection": objection if self.own else None,
            "needs_legs": _needing_legs(self.own) if self.own else [],
        }

    def _run(self) -> None:
        model = self.chosen if self._skeleton and self._fit()[0] else None
        self.version += 1
        if model is not self._session.model:
            self._session.swap_model(model)
        self._tune()

    def _tune(self) -> None:
        if model := self._session.model:
            for label in model.labels:
                settings = self.config.labels.get(label) or self._inventory.settings.get(label)
                usual = 0.5 if label in self._inventory.examples else model.sensitivity_of(label)
                self._session.set_sensitivity(settings.sensitivity if settings else usual, label)

    def _fit(self) -> tuple[list[str], str | None]:
        """The labels that the source can show, and why it cannot show the others."""
        model = self.chosen
        if self._skeleton is None:
            return list(model.labels), None
        try:
            served = {
                label for part in model.variants_for(*self._skeleton) for label in model.labels_of(part)
            }
        except StreamsigError as error:
            served = set()
            if model.track == "body" and not self._skeleton[0].is_only_hands:
                return [], f"Your model cannot run on this source. {error}"
        track = "Both" if model.track == "body+hands" else model.track.title()
        others = ", ".join(label for label in model.labels if label not in served)
        objection = f"Not recognized at present: {others}. Under Teach, track {track}." if others else None
        return [label for label in model.labels if label in served], objection

    def _is_current(self, model: Model, inventory: Inventory) -> bool:
        root = self.path.parent
        folders = {item.path.parent for item in inventory.taught} - {root}
        changed = [path.stat().st_mtime_ns for path in (*folders, *root.glob("labels.toml"))]
        changed += [written for item in inventory.taught for *_, written in item.stamp]
        is_alike = model.trained_on.get("examples") == inventory.examples
        return is_alike and max(changed) <= self.path.stat().st_mtime_ns

    def _set_aside(self) -> None:
        """A model file that the studio could not make again goes to the trash."""
        if self.path.exists():
            Change(self.path.parent, "Replaced the model").discard(self.path)


def _content(inventory: Inventory) -> object:
    return {(item.path, item.stamp) for item in inventory.taught}, inventory.settings


def _recipe(model: Model) -> bytes:
    return msgspec.json.encode(model.config | {"labels": None}, order="sorted")


def _needing_legs(model: Model) -> list[str]:
    """The labels whose motion is mostly in the legs."""
    needing: dict[str, bool] = {}
    for variant in model.variants:
        legs = [any(word in joint for word in _LEGS) for joint in variant.body.joints] * model.people
        needing |= dict(
            zip(model.labels_of(variant), variant.evidence[:, legs].sum(axis=1) > 0.5, strict=True)
        )
    return [label for label in model.labels if needing.get(label)]
