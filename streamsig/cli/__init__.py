"""The command line: parse, call, print."""

import errno
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from streamsig.cli.unused_options import refuse_unused_options
from streamsig.errors import StreamsigError, is_closed_pipe

COMMANDS = (
    *("demo", "live", "subscribe", "record", "studio", "train", "evaluate"),
    *("predict", "detect", "count", "explain", "info", "convert", "keygen"),
)
OUT_OF_MEMORY = (
    "The memory ran out. Close other programs, or give fewer or shorter recordings. Training needs far less "
    "with fewer joints: list those that matter as `joints` under [body] in a --config file."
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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            refuse_unused_options(click.Context(command, ctx, name), rest)
        return name, command, rest


class _NoteHandler(logging.Handler):
    """Writes to standard error as it is at that moment: a progress bar replaces it, to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            print(self.format(record), file=sys.stderr, flush=True)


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
    log, handler = logging.getLogger("streamsig"), _NoteHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        streamsig.main(arguments, prog_name="streamsig")
    except StreamsigError as error:
        _fail(str(error))
    except MemoryError:
        _fail(OUT_OF_MEMORY)
    except OSError as error:
        if is_closed_pipe(error):
            sys.exit(1)
        _fail(_explained(error))
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        _drop_unwritable_output()


def _fail(message: str) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(2)


def _explained(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        what = error.filename or "the output"
        return f"Cannot write {what}: {error.strerror}. Free some space, or write to another disk."
    return OUT_OF_MEMORY if error.errno == errno.ENOMEM else f"{error}."


def _drop_unwritable_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
