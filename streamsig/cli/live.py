"""`streamsig live`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from streamsig.capture.network.endpoints import POSES
from streamsig.capture.network.keys import read_public
from streamsig.capture.options import ReadOptions
from streamsig.capture.sources.feed import FeedSource
from streamsig.cli.live_run import run_live
from streamsig.cli.options import PATH, POSITIVE, model_option, read_options, sensitivity_option
from streamsig.cli.output_options import Outputs, output_options
from streamsig.cli.unused_options import refuse_sensitivity
from streamsig.errors import StreamsigError


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@model_option
@click.option("--count", is_flag=True, help="Count whatever repeats, with no model. A --model always counts.")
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

    SOURCE is `webcam` (the default), a camera's number, `demo` (a synthetic performer), a video, a
    recording, or a pose feed such as tcp://127.0.0.1:5555.
    """
    if settings["count"] and model_path is None:
        refuse_sensitivity()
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
    feeds = [FeedSource(name, options, outputs.keys, bind, streams) for name in endpoints]
    for index, server_key in enumerate(server_keys):
        feeds[index] = replace(feeds[index], keys=replace(outputs.keys, server=read_public(server_key)))
    others = [name for name in names if name not in endpoints]
    run_live([*feeds, *others], model_path, outputs, options=options, **settings)
