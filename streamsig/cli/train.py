"""`streamsig train`."""

import logging
import time
from pathlib import Path

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.checks import check_model_output
from streamsig.cli.options import PATH, json_option, looking_for, print_json, read_options, training_options
from streamsig.compiling import announce_compiling, quick_kernel_loading
from streamsig.progress import display
from streamsig.training.advice import advice
from streamsig.training.config import load_config
from streamsig.training.datasets import load_dataset
from streamsig.training.task import Backend
from streamsig.training.train import train
from streamsig.training.workers import cluster

log = logging.getLogger("streamsig")


@click.command("train")
@click.argument("paths", metavar="DATASET...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path, dir_okay=False), help="The model."
)
@training_options
@read_options
@json_option
def command(
    paths: tuple[Path, ...],
    output: Path,
    config_name: str | None,
    people: int | None,
    seed: int,
    device: str,
    backend: Backend,
    scheduler: str | None,
    options: ReadOptions,
    as_json: bool,
) -> None:
    """Train a model on folders of takes, labelled recordings or public data sets."""
    began = time.monotonic()
    check_model_output(output)
    config = load_config(config_name or "default")
    with announce_compiling(), quick_kernel_loading(), cluster(scheduler):
        options = looking_for(options, people or config.body.people)
        with display() as progress:
            datasets = [load_dataset(path, options, progress=progress) for path in paths]
        with display() as progress:
            model = train(
                datasets, config, seed, people=people, progress=progress, device=device, backend=backend
            )
    model.save(output)

    if as_json:
        print_json({"model": str(output), "labels": model.labels, **model.trained_on})
    else:
        examples = ", ".join(f"{label} ({count})" for label, count in model.trained_on["examples"].items())
        click.echo(printable(f"Wrote {output} in {time.monotonic() - began:.0f} s. It knows {examples}."))
    for line in advice(model):
        (log.info if as_json else click.echo)(printable(line))
