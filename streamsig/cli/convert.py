"""`streamsig convert`."""

from pathlib import Path

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import PATH, json_option, print_json, read_options
from streamsig.training.datasets.conversion import convert


@click.command("convert")
@click.argument("path", metavar="IN", type=PATH)
@click.option(
    "-o",
    "--output",
    required=True,
    type=PATH,
    help="A .csv file, or a folder for a data set; or one .npz or PYSKL .pkl file for either.",
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
@read_options
@json_option
def command(path: Path, output: Path, force: bool, options: ReadOptions, as_json: bool) -> None:
    """Turn a recording, video or data set into streamsig's CSV, NumPy arrays or a pickle, with its labels."""
    written = []
    for name, target in convert(path, output, options, force):
        written.append(target)
        if as_json:
            print_json({"file": name, "output": str(target)})
    if not as_json:
        what = str(written[0]) if len(written) == 1 else f"{len(written)} recordings to {output}"
        click.echo(f"Wrote {printable(what)}.")
