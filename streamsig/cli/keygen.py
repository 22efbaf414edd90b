"""`streamsig keygen`."""

from pathlib import Path

import click

from streamsig.capture.network.keys import generate
from streamsig.cli.options import PATH


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1, type=PATH)
def command(names: tuple[Path, ...]) -> None:
    """Make keys for feeds and predictions that cross a network.

    Each NAME, by default `streamsig`, gets NAME.key to hand out and NAME.key_secret to keep.
    """
    for name in names or (Path("streamsig"),):
        public, secret = generate(name)
        click.echo(f"{public}: public. Others give it to --allow or --server-key.")
        click.echo(f"{secret}: secret. Give it to --key, and keep it on this machine.")
