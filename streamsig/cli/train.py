"""`streamsig train`."""

import logging
import time
from pathlib import Path
from typing import Any

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.checks import check_model_output
from streamsig.cli.options import PATH, json_option, print_json, read_options
from streamsig.cli.training_options import training_options
from streamsig.progress import display
from streamsig.training.advice import advice
from streamsig.training.config import load_config
from streamsig.training.datasets import as_dataset
from streamsig.training.train import train

log = logging.getLogger("streamsig")


@click.command("train")
@click.argument("paths", metavar="DATASET...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path, dir_okay=False), help="The model."
)
@click.option(
    "--config", default="default", metavar="NAME_OR_FILE", help="default, psf, glds or a TOML file."
)
@training_options
@read_options
@json_option
def command(**values: Any) -> None:
    """Train a model on folders of takes, labelled recordings or public data sets."""
    train_and_report(**values)


def train_and_report(
    paths: tuple[Path, ...],
    output: Path,
    config: str = "default",
    options: ReadOptions | None = None,
    as_json: bool = False,
    **settings: Any,
) -> None:
    began = time.monotonic()
    check_model_output(output)
    people = settings["people"] or load_config(config).body.people
    with display() as progress:
        dataset = as_dataset(paths, people, progress, options)
    with display() as progress:
        model = train(dataset, config, progress=progress, **settings)
    model.save(output)

    if as_json:
        print_json({"model": str(output), "labels": model.labels, **model.trained_on})
    else:
        examples = ", ".join(f"{label} ({count})" for label, count in model.trained_on["examples"].items())
        click.echo(printable(f"Wrote {output} in {time.monotonic() - began:.0f} s. It knows {examples}."))
    for line in advice(model):
        (log.info if as_json else click.echo)(printable(line))
