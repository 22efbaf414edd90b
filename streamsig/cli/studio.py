"""`streamsig studio`."""

import threading
import webbrowser
from pathlib import Path

import click

from streamsig.capture.files import read_frames
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import refuse_unused, source_kind
from streamsig.capture.sources.lookup import find_source
from streamsig.cli.interruption import on_interruption
from streamsig.cli.options import read_options
from streamsig.studio.core import Studio
from streamsig.studio.library import Library
from streamsig.studio.server import Server
from streamsig.training.config import load_config

GRACE_SECONDS = 5.0


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default="gestures", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--source", default="webcam", show_default=True, help="A camera, demo, a video, a recording or a feed."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="On this computer.  [default: a free one]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--config", default="default", metavar="NAME_OR_FILE", help="What to train, as for `train`.")
@read_options
def command(
    folder: Path, source: str, port: int, no_browser: bool, config: str, options: ReadOptions
) -> None:
    """Record, review, train and try in a browser. DIR is the data set, `gestures` by default."""
    recipe = load_config(config)
    kind = source_kind(source, options.format)
    refuse_unused(vars(options), [kind], people=2)
    if kind != "camera":  # a mistake in the command is told here; a camera's trouble, on the page
        find_source(source, **vars(options))
    if kind == "recording":
        next(read_frames(source, options), None)
    studio = Studio(Library(folder), source, options, recipe)
    with on_interruption(studio.stop, GRACE_SECONDS), Server(studio, port) as server:
        click.echo(server.guard.address)
        click.echo("Open that address in a browser. Keep it to yourself; Ctrl-C stops the studio.", err=True)
        if not no_browser:  # which may wait until the browser is closed
            threading.Thread(target=webbrowser.open, args=[server.guard.launch_address], daemon=True).start()
        studio.run(server.broadcast)
