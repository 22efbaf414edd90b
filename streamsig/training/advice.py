"""What a user should know about a model that was just trained."""

from typing import Literal

from streamsig.recognition.model import Model
from streamsig.training.forecast import Forecast, whole_percent

ENOUGH_EXAMPLES = 3
RELIABLE, CONFUSED, NOISY_PER_HOUR = 0.75, 0.05, 10
Shortcoming = Literal["unreliable", "noisy", "one_sided", "few_examples"]
_MADE_WITH = {"body": "", "hand": ", with one hand", "hands": ", with both hands"}
_REMEDIES: dict[Shortcoming, str] = {
    "unreliable": "Record more takes of {}, or make the gestures differ more.",
    "noisy": "Everyday motion may pass for {}. Record what is mistaken with `record --labels none`, or "
    "choose a rarer movement.",
    "one_sided": "Known on one side only: {}. For both, set `either_hand = true` under the label in the data "
    "set's labels.toml.",
    "few_examples": f"There are fewer than {ENOUGH_EXAMPLES} takes of {{}}. Record more, at different "
    "speeds, and the model will miss fewer.",
}


def shortcomings(forecast: Forecast, examples: int) -> list[Shortcoming]:
    """What stands in the way of one label."""
    is_missed = forecast["found"] is not None and forecast["found"] < RELIABLE
    holds: dict[Shortcoming, bool] = {
        "unreliable": is_missed or sum(forecast["confused_with"].values()) >= CONFUSED,
        "noisy": (forecast["false_per_hour"] or 0) >= NOISY_PER_HOUR,
        "one_sided": forecast["one_sided"],
        "few_examples": examples < ENOUGH_EXAMPLES,
    }
    return [shortcoming for shortcoming in holds if holds[shortcoming]]


def advice(model: Model) -> list[str]:
    """What each label is likely to do live, and what would make the model better."""
    facts = model.trained_on
    live: dict[str, Forecast] = facts["live"]
    lines = ["Live, going by varied performances of held-out examples and by restless everyday motion:"]
    for label, forecast in live.items():
        lines.append(f"  {label}{_MADE_WITH[facts['parts'][label]]}: {in_words(forecast)}")
    found = {label: shortcomings(forecast, facts["examples"][label]) for label, forecast in live.items()}
    for shortcoming, remedy in _REMEDIES.items():
        if labels := [label for label in live if shortcoming in found[label]]:
            lines.append(remedy.format(", ".join(labels)))
    if len(model.labels) == 1:
        lines.append("There is only one label, so `predict` always gives it.")
    elif "held_out_accuracy" in facts:
        right = whole_percent(facts["held_out_accuracy"])
        lines.append(f"`predict` labelled held-out examples right {right} of the time.")
    return lines


def in_words(forecast: Forecast) -> str:
    found, false = forecast["found"], forecast["false_per_hour"]
    parts = ["no example to hold out" if found is None else f"found {whole_percent(found)}"]
    parts += [f"taken for {other} {share:.0%}" for other, share in forecast["confused_with"].items()][:3]
    if false is not None:
        parts.append(f"about {false:.0f} false an hour" if false else "no false event")
    return ", ".join(parts)
