"""`streamsig live`."""

import functools
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from streamsig.capture.network.endpoints import POSES, PREDICTIONS, FeedAddress
from streamsig.capture.network.keys import Keys, read_public
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import (
    Command,
    json_option,
    model_option,
    read_options,
    sensitivity_option,
    states_option,
    with_options,
)
from streamsig.errors import StreamsigError
from streamsig.live.outputs import Outputs
from streamsig.live.session import run_live

PATH = click.Path(path_type=Path)
POSITIVE = click.FloatRange(0, min_open=True)


def output_options(command: Command) -> Command:
    """Add the options that say where results go; the command gets them as `outputs`."""

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        server_key = next(iter(values.get("server_keys", ())), None)
        keys = Keys.read(values.pop("key"), values.pop("allow"), server_key, values.pop("insecure"))
        endpoint, window = values.pop("publish"), not values.pop("no_window")
        given = {
            key: values.pop(key) for key in ("as_json", "states", "osc", "events", "record", "save_video")
        }
        publish = None if values.pop("no_publish") else endpoint
        command(outputs=Outputs(publish, keys, window=window, **given), **values)

    return with_options(
        wrapper,
        json_option,
        states_option,
        click.option(
            "--publish", metavar="ENDPOINT", default=PREDICTIONS, show_default=True, help="Publish here."
        ),
        click.option("--no-publish", is_flag=True, help="Do not publish."),
        click.option("--osc", metavar="HOST:PORT", multiple=True, help="Send OSC here."),
        click.option(
            "--events", type=PATH, multiple=True, help="Add the events to this .jsonl or .csv file."
        ),
        click.option(
            "--record", type=PATH, metavar="DIR", help="Keep the poses here, a file for each stream."
        ),
        click.option("--no-window", is_flag=True, help="Show the labels in the terminal only."),
        click.option("--save-video", type=PATH, help="Write what the window shows to this video."),
        click.option("--key", type=PATH, help="Your secret key, from `streamsig keygen`."),
        click.option(
            "--allow", type=PATH, multiple=True, help="A public key that may connect, or a folder of them."
        ),
        click.option("--insecure", is_flag=True, help="Bind beyond loopback without keys, open to anyone."),
    )


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@model_option
@sensitivity_option
@click.option("--seconds", type=POSITIVE, help="Stop after this long.")
@click.option("--speed", type=POSITIVE, default=1.0, help="Replay files this many times as fast.")
@click.option("--bind", is_flag=True, help="Bind the feeds, for many senders to connect to.")
@click.option(
    "--stream",
    "streams",
    metavar="NAME",
    multiple=True,
    help="Take only this stream of a feed; NAME* for several.",
)
@click.option(
    "--server-key",
    "server_keys",
    type=PATH,
    multiple=True,
    help="The sender's public key: one for all feeds, or one each.",
)
@output_options
@read_options
def command(
    sources: tuple[str, ...],
    model_path: Path | None,
    bind: bool,
    streams: tuple[str, ...],
    server_keys: tuple[Path, ...],
    outputs: Outputs,
    options: ReadOptions,
    **settings: Any,
) -> None:
    """Recognize actions as poses arrive, show them and publish them.

    SOURCE is `webcam` (the default), a camera's number, a video, a recording, or a pose feed such as
    tcp://127.0.0.1:5555.
    """
    names = sources or (POSES if bind else "webcam",)
    endpoints = [name for name in names if "://" in name]
    if not endpoints and (bind or streams or server_keys):
        raise StreamsigError(
            f"--bind, --stream and --server-key are for pose feeds. Name one, such as {POSES}."
        )
    if bind and server_keys:
        raise StreamsigError("With --bind the senders connect to you. Give their public keys with --allow.")
    if len(server_keys) > 1 and len(server_keys) != len(endpoints):
        raise StreamsigError(f"Give --server-key once, or once for each of the {len(endpoints)} feeds.")
    feeds = [FeedAddress(name, options, outputs.keys, bind, streams) for name in endpoints]
    for index, server_key in enumerate(server_keys):
        feeds[index] = replace(feeds[index], keys=replace(outputs.keys, server=read_public(server_key)))
    others = [name for name in names if name not in endpoints]
    run_live([*feeds, *others], model_path, outputs, options=options, **settings)
