"""The options that `train` and `evaluate` share."""

import functools
from typing import Any

import click

from streamsig.cli.options import Command, with_options
from streamsig.compiling import announce_compiling
from streamsig.errors import StreamsigError
from streamsig.training.config import load_config
from streamsig.training.workers import cluster


def training_options(command: Command) -> Command:
    """Add `people`, `seed`, `device` and `backend` to a command with a `config`; run it on the cluster."""

    @functools.wraps(command)
    def wrapper(scheduler: str | None, **values: Any) -> None:
        given = values["config"] or "default"
        configs = [given] if isinstance(given, str) else given
        for name, usual in (("device", "cpu"), ("backend", "streamsig")):
            if values[name] != usual and all(load_config(config).method != "psf" for config in configs):
                raise StreamsigError(
                    f"--{name} has no effect on the config {configs[0]}. It is for --config psf."
                )
        with announce_compiling(), cluster(scheduler):
            command(**values)

    return with_options(
        wrapper,
        click.option("--people", type=click.IntRange(1, 2), help="2 for interactions."),
        click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
        click.option(
            "--device", default="cpu", show_default=True, help="Where PyTorch trains the psf network."
        ),
        click.option(
            "--backend",
            type=click.Choice(["streamsig", "iisignature"]),
            default="streamsig",
            show_default=True,
            help="What computes the psf method's clip signatures.",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Compute features on this Dask cluster."),
    )
