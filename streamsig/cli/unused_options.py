"""Refusing options that the rest of the command line would leave without effect."""

from collections import Counter

import click
from click.core import ParameterSource

from streamsig.errors import StreamsigError

_TRAINING = ("--seed", "--device", "--backend", "--scheduler")
_SCORING = ("--model", "--protocol", "--config", "--people", "--folds", "--group-by", "--report", "--clips")
Rules = dict[str, dict[str, tuple[str, ...]]]
NEEDS: Rules = {
    "demo": {"--allow-origin": ("--websocket",)},
    "live": {"--allow-origin": ("--websocket",)},
    "detect": {"--force": ("--write-labels", "--output")},
    "info": {"--of": ("--picture",)},
}
"""For each command, the options that act only beside one of some others."""
OVERRULES: Rules = {
    "demo": {"--no-publish": ("--publish",)},
    "live": {"--no-publish": ("--publish",)},
    "evaluate": {
        "--model": _TRAINING,
        "--clips": ("--sensitivity",),
        "--list-protocols": (*_TRAINING, *_SCORING, "--iou", "--within", "--sensitivity"),
    },
}
"""For each command, the options that take away the effect of others."""


def refuse_unused_options(context: click.Context, arguments: list[str]) -> None:
    """Check the arguments of the context's command. Click itself lets the last of two values win."""
    _, _, order = context.command.make_parser(context).parse_args(list(arguments))
    uses = Counter(option for option in order if isinstance(option, click.Option))
    for option, count in uses.items():
        if count > 1 and not (option.multiple or option.is_flag):
            raise StreamsigError(f"{option.opts[-1]} is given {count} times, and takes one value. Keep one.")
    given, command = {name for option in uses for name in option.opts}, context.info_name or ""
    for name, partners in NEEDS.get(command, {}).items():
        if name in given and given.isdisjoint(partners):
            raise StreamsigError(f"{name} has no effect without {' or '.join(partners)}.")
    for name, others in OVERRULES.get(command, {}).items():
        if name in given and (unused := sorted(given.intersection(others))):
            raise StreamsigError(f"{unused[0]} has no effect with {name}. Leave one of them out.")


def refuse_sensitivity() -> None:
    """For counting without a model."""
    if click.get_current_context().get_parameter_source("sensitivity") is ParameterSource.COMMANDLINE:
        raise StreamsigError("--sensitivity has no effect on counting without --model. Leave it out.")
