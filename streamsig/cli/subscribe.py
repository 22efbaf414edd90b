"""`streamsig subscribe`."""

from typing import Any

import click

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.cli.interruption import on_interruption
from streamsig.cli.options import PATH, POSITIVE, json_option, states_option
from streamsig.live.printing import print_message
from streamsig.live.subscriber import Subscription

EXIT_SECONDS = 0.8


@click.command()
@click.argument("endpoints", metavar="[ENDPOINT]...", nargs=-1)
@click.option(
    "--stream", "streams", metavar="NAME", multiple=True, help="Only this stream; NAME* for several."
)
@click.option("--label", "labels", multiple=True, help="Only events with this label.")
@json_option
@states_option
@click.option("--stats", is_flag=True, help="Print frame rate, lag and drops too, once a second.")
@click.option("--seconds", type=POSITIVE, help="Stop after this long.")
@click.option("--key", type=PATH, help="Your secret key, from `streamsig keygen`.")
@click.option("--server-key", type=PATH, help="The publisher's public key.")
def command(endpoints: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Print the predictions that `live` or `demo` publishes.

    ENDPOINT is tcp://127.0.0.1:5556 by default. Gaps in what arrives are reported on standard error.
    """
    with (
        Subscription(endpoints or PREDICTIONS, **settings) as messages,
        on_interruption(messages.stop, EXIT_SECONDS),
    ):
        for message in messages:
            print_message(message, as_json)
