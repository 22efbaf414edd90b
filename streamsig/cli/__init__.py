"""The command line: parse, call, print."""

import gc
import io
import logging
import sys
from importlib import import_module

import click

from streamsig.errors import StreamsigError

COMMANDS = (
    *("demo", "live", "subscribe", "record", "train", "evaluate"),
    *("predict", "detect", "explain", "info", "convert", "keygen"),
)


class _LazyGroup(click.Group):
    """Imports only the command that runs: `streamsig.cli.<name>.command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module = import_module(f"streamsig.cli.{name}")
        gc.freeze()  # what was imported stays, so the collector need not walk through it again and again
        return module.command


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="streamsig")
def streamsig() -> None:
    """Recognize human actions in live pose input. Try `streamsig demo`."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Results go to standard output; notes, progress and errors to standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's encoding lacks most scripts
        sys.stdout.reconfigure(errors="backslashreplace")
    log, handler = logging.getLogger("streamsig"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        streamsig.main(arguments, prog_name="streamsig")
    except StreamsigError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
