"""What a user should know about a model that was just trained."""

from streamsig.recognition.model import Model

ENOUGH_EXAMPLES = 3
MOST_CONFUSIONS = 5


def advice(model: Model) -> list[str]:
    """How well the labels are told apart, and what would make the model better."""
    facts, lines = model.trained_on, []
    if "held_out_accuracy" in facts and len(model.labels) > 1:
        percent = int(round(100 * facts["held_out_accuracy"], 2))  # down, so that 100% means no mistake
        lines.append(f"Examples left out of training were labelled right {percent}% of the time.")
        confusions = facts["confused"][:MOST_CONFUSIONS]
        lines += [
            f"  {truth} was confused with {given}: {times} of {facts['examples'][truth]}"
            for truth, given, times in confusions
        ]
        lines.append(
            "More takes of these, or gestures that differ more, will help."
            if confusions
            else "No labels were confused."
        )
    if few := [label for label, count in facts["examples"].items() if count < ENOUGH_EXAMPLES]:
        lines.append(
            f"There are fewer than {ENOUGH_EXAMPLES} takes of {', '.join(few)}. Record more, at different "
            "speeds, and the model will miss fewer."
        )
    if len(model.labels) == 1:
        lines.append(
            "There is only one label, so `predict` always gives it. To make false events rarer, add more "
            "labels, or takes of other movements in a folder called none."
        )
    return lines
