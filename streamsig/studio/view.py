"""The data set as the page shows it, with a verdict on each gesture. `page/protocol.d.ts` has the shapes."""

import zlib
from collections.abc import Iterator
from typing import Any

from streamsig.pose.frame import NONE
from streamsig.pose.layouts import Layout
from streamsig.recognition.model import Model
from streamsig.studio.inventory import Inventory, Item
from streamsig.training.advice import ENOUGH_EXAMPLES, Shortcoming, in_words, shortcomings
from streamsig.training.config import LabelSettings
from streamsig.training.forecast import Forecast

WORKS_WELL = 0.9
"""A gesture without shortcomings works well if it is found this often."""
_FROM_CAMERAS = {"mediapipe33", "mediapipe73", "hands42"}


def data_view(inventory: Inventory, model: Model | None) -> dict[str, Any]:
    examples, trained_on = inventory.examples, model.trained_on if model else {}
    forecasts, mislabelled = trained_on.get("live", {}), trained_on.get("mislabelled", {})

    def takes(label: str) -> list[dict[str, Any]]:
        return [
            _file(name, item) | {"looks_like": mislabelled.get(label, {}).get(item.path.name)}
            for name, item in inventory.items.items()
            if item.label == label
        ]

    gestures = []
    for label in inventory.gestures:
        settings = inventory.settings.get(label, LabelSettings())
        facts = {"label": label, "takes": (its_takes := takes(label)), "examples": examples[label]}
        facts |= {"either_hand": settings.either_hand, "sensitivity": settings.sensitivity}
        lookalikes = sorted({take["looks_like"] for take in its_takes} - {None})
        gestures.append(facts | _verdict(examples[label], forecasts.get(label), lookalikes))
    recordings = [
        _file(name, item) | {"spans": None if item.spans is None else len(item.spans)}
        for name, item in inventory.items.items()
        if item.label is None
    ]
    return {"gestures": gestures, "counter_examples": takes(NONE), "recordings": recordings}


def mismatch(inventory: Inventory, layout: Layout | None) -> str | None:
    """A warning if new takes would not be like those that are there, as after trying the performer."""
    taught = {item.layout.name for item in inventory.taught if item.layout}
    if layout is None or not taught or layout.name in taught or {*taught, layout.name} <= _FROM_CAMERAS:
        return None
    return (
        f"The takes here have another skeleton ({', '.join(sorted(taught))}) than this source "
        f"({layout.name}). Do not mix them: delete those takes, or use a new folder."
    )


def _file(name: str, item: Item) -> dict[str, Any]:
    return {
        "name": name,
        "version": f"{zlib.crc32(ascii(item.stamp).encode()):x}",
        "seconds": item.seconds,
        "video": item.is_video,
        "trimmable": item.is_trimmable,
    }


def _verdict(examples: int, forecast: Forecast | None, lookalikes: list[str]) -> dict[str, Any]:
    """`lookalikes` are the labels that its left-out takes show."""
    if not examples:
        advice = (
            f"Record {ENOUGH_EXAMPLES} takes. Sit or stand as you will in use, and vary the speed a little."
        )
        return {"grade": "empty", "forecast": "", "advice": [advice]}
    if forecast is None:
        return {"grade": "untrained", "forecast": "", "advice": []}
    faults, found = shortcomings(forecast, examples), forecast["found"]
    is_sound = "few_examples" not in faults and (found or 0) >= WORKS_WELL
    grade = "weak" if {"unreliable", "noisy"} & {*faults} else "good" if is_sound else "fair"
    words = "" if found is None else f"Forecast: {in_words(forecast)}."
    if lookalikes:
        advice = (
            f"A take that looks like {' or '.join(lookalikes)} is left out. Delete it, and record another."
        )
        return {"grade": "weak", "forecast": words, "advice": [advice]}
    return {"grade": grade, "forecast": words, "advice": list(_next_steps(faults, forecast, examples, grade))}


def _next_steps(faults: list[Shortcoming], forecast: Forecast, examples: int, grade: str) -> Iterator[str]:
    rival = next(iter(forecast["confused_with"]), None)
    if "few_examples" in faults:
        yield f"Record {ENOUGH_EXAMPLES - examples} more, at another speed."
    elif "unreliable" in faults and rival:
        yield f"Record more takes of this and of {rival}, or make the two differ more."
    elif "unreliable" in faults or (grade == "fair" and not faults):
        yield "Record another take, faster or slower, and check that the takes show the same movement."
    if "noisy" in faults:
        yield "Everyday motion may pass for it. Record counter-examples, or choose a rarer movement."
    if "one_sided" in faults:
        yield "It is known on one side only. For both, switch on Either hand under Try."
    if grade == "good" and not faults:
        yield "Nothing more is needed. If it goes wrong under Try, correct it there."
