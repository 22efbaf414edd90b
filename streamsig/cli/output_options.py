"""The options with which `live` and `demo` say where results go."""

import functools
from typing import Any

import click

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.capture.network.keys import Keys
from streamsig.cli.options import PATH, Command, json_option, states_option, with_options
from streamsig.errors import StreamsigError
from streamsig.live.outputs import Outputs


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
        if not (publish or values.get("bind")) and (keys.allowed or keys.insecure):
            raise StreamsigError(
                "--allow and --insecure have no effect with --no-publish: nothing is bound. Leave them out."
            )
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
