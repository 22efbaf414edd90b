"""Options that several commands share."""

import functools
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from streamsig.capture.options import MAX_IN_PICTURE, ReadOptions
from streamsig.capture.source_kinds import file_kinds, refuse_unused
from streamsig.pose.frame import Track


class Number(click.FloatRange):
    """NaN passes every comparison with a bound, so it is refused by name."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


Command = Callable[..., None]
PATH = click.Path(path_type=Path)
POSITIVE = Number(0, min_open=True)

model_option = click.option(
    "--model",
    "model_path",
    type=PATH,
    help="A trained model.  [default: the starter model for --track]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
track_option = functools.partial(click.option, "--track", type=click.Choice(get_args(Track)))
states_option = click.option("--states", is_flag=True, help="Print `state` messages too.")
sensitivity_option = click.option(
    "--sensitivity",
    type=Number(0, 1),
    default=0.5,
    show_default=True,
    help="Higher misses fewer actions; lower raises fewer false events.",
)


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def read_options(command: Command) -> Command:
    """Add the options that describe an input; the command gets them as `options`."""

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        keys = ("format", "layout", "fps", "axes", "mirror", "aspect", "track", "pose_model", "hand_model")
        given = {key: values.pop(key) for key in keys}
        given["people"] = values.pop("max_people")
        refuse_unused(given, file_kinds(_input_files(values), given["format"]))
        options = ReadOptions(**given)
        if options.fps:
            _refuse_unused_rate(values, options)
        command(options=options, **values)

    return with_options(
        wrapper,
        click.option("--format", help="The file format, where the file does not settle it."),
        click.option(
            "--layout", help="The skeleton, such as kinect20 or coco17, where joints have no names."
        ),
        click.option("--fps", type=Number(0.01, 10_000), help="Frames a second, where there are no times."),
        click.option("--axes", help="The input's axes, where they are not ours; see docs/formats.md."),
        click.option("--mirror", is_flag=True, help="The picture was mirrored."),
        click.option(
            "--aspect",
            type=_aspect,
            metavar="W:H",
            help="The picture's shape, for coordinates that are fractions of it.",
        ),
        click.option(
            "--max-people",
            type=click.IntRange(1, MAX_IN_PICTURE),
            default=1,
            help="How many people to look for in a picture.",
        ),
        track_option(help="What to find in a picture.  [default: what the model needs, or body]"),
        click.option("--pose-model", type=PATH, help="MediaPipe's pose landmarker file."),
        click.option("--hand-model", type=PATH, help="MediaPipe's hand landmarker file."),
    )


def _input_files(values: dict[str, Any]) -> list[Path | str]:
    """What a command reads, by the names of its arguments. `live` and `record` check their own sources."""
    if "path" in values:
        return [values["path"] or "starter.ssm"]
    return [*values.get("files", ()), *values.get("paths", ())]


def _refuse_unused_rate(values: dict[str, Any], options: ReadOptions) -> None:
    from streamsig.training.datasets.unused_rate import refuse_unused_rate

    names = [*_input_files(values), *values.get("sources", ()), values.get("source")]
    refuse_unused_rate([Path(name) for name in names if name and Path(name).exists()], options)


def _aspect(text: str) -> float:
    width, _, height = text.partition(":")
    if not 0.05 * float(height or 1) < float(width) < 20 * float(height or 1):
        raise ValueError("give the width and height, such as 16:9")
    return float(width) / float(height or 1)


def print_json(message: dict[str, Any]) -> None:
    click.echo(json.dumps(message))
