"""Which model runs: the data set's own where it fits the source, and the starter until there is one."""

from functools import cache
from typing import Any

from streamsig.errors import StreamsigError
from streamsig.live.session import Session
from streamsig.pose.layouts import Layout
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

_LEGS = ("knee", "ankle", "foot", "heel", "toe")


class Models:
    def __init__(self, session: Session, own: Model | None) -> None:
        self.own, self.version = own, 0
        self._session, self._starters = session, cache(load)
        self._skeleton: tuple[Layout, int] | None = None
        self._sensitivities: dict[str, float] = {}

    @property
    def chosen(self) -> Model:
        layout = self._skeleton[0] if self._skeleton else None
        track = "body" if not (layout and layout.hands) else "hands" if layout.is_only_hands else "body+hands"
        return self.own or self._starters(track=track)

    def use(self, own: Model | None) -> None:
        if own is not self.own:
            self.own = own
            self._run()

    def serve(self, skeleton: tuple[Layout, int] | None) -> None:
        """Say what the source gives. Until then no model runs: one that does not fit would stop it."""
        if skeleton is None or skeleton != self._skeleton:
            self._skeleton = skeleton
            self._run()

    def tune(self, sensitivities: dict[str, float]) -> None:
        """Labels that are left out keep the sensitivity that they were trained with."""
        self._sensitivities = sensitivities
        if model := self._session.model:
            for label in model.labels:
                self._session.set_sensitivity(sensitivities.get(label, model.sensitivity_of(label)), label)

    def view(self) -> dict[str, Any]:
        served, objection = self._fit()
        return {
            "origin": "own" if self.own else "starter" if served else None,
            "labels": list(self.own.labels) if self.own else served,
            "version": self.version,
            "objection": objection if self.own else None,
            "needs_legs": _needing_legs(self.own) if self.own else [],
        }

    def _run(self) -> None:
        model = self.chosen if self._skeleton and self._fit()[0] else None
        self.version += 1
        if model is not self._session.model:
            self._session.swap_model(model)
        self.tune(self._sensitivities)

    def _fit(self) -> tuple[list[str], str | None]:
        """The labels that the source can show, and why it cannot show the others."""
        model = self.chosen
        if self._skeleton is None:
            return list(model.labels), None
        try:
            variants = model.variants_for(*self._skeleton)
        except StreamsigError as error:
            variants = []
            if model.track == "body" and not self._skeleton[0].is_only_hands:
                return [], f"Your model cannot run on this source. {error}"
        served = {label for variant in variants for label in model.labels_of(variant)}
        track = "Both" if model.track == "body+hands" else model.track.title()
        others = ", ".join(label for label in model.labels if label not in served)
        objection = f"Not recognized at present: {others}. Under Teach, track {track}." if others else None
        return [label for label in model.labels if label in served], objection


def _needing_legs(model: Model) -> list[str]:
    """The labels whose motion is mostly in the legs."""
    shares: dict[str, float] = {}
    for variant in model.variants:
        legs = [any(word in joint for word in _LEGS) for joint in variant.body.joints] * model.people
        shares.update(zip(model.labels_of(variant), variant.joint_weights[:, legs].sum(axis=1), strict=True))
    return [label for label in model.labels if shares.get(label, 0) > 0.5]
