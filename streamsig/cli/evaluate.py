"""`streamsig evaluate`."""

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import (
    PATH,
    Number,
    json_option,
    looking_for,
    print_json,
    read_options,
    sensitivity_option,
    training_options,
)
from streamsig.compiling import announce_compiling
from streamsig.errors import StreamsigError
from streamsig.evaluation import wording
from streamsig.evaluation.evaluate import cross_validate, score_model
from streamsig.evaluation.folds import DEFAULT_FOLDS
from streamsig.evaluation.protocols import examples, get_protocol, protocols_for, usual_rule
from streamsig.evaluation.report import write_report
from streamsig.evaluation.summary import Summary, summarize
from streamsig.recognition.model_file import load
from streamsig.training.config import load_config
from streamsig.training.datasets import Dataset, config_for, load_dataset
from streamsig.training.matching import Instant, Overlap, Rule
from streamsig.training.task import RunOptions
from streamsig.training.workers import cluster

log = logging.getLogger("streamsig")
MAX_FOLDS_SHOWN = 20


@click.command("evaluate")
@click.argument("path", metavar="DATASET", type=PATH)
@click.option("--model", "model_path", type=PATH, help="Score this trained model.")
@click.option("--protocol", "protocol_name", metavar="NAME", help="How to split into training and test.")
@click.option("--list-protocols", is_flag=True, help="Show the protocols for DATASET, and stop.")
@click.option("--folds", type=click.IntRange(2), help=f"The number of folds.  [default: {DEFAULT_FOLDS}]")
@click.option("--group-by", metavar="TAG", help="What grouped-folds keeps whole.  [default: subject]")
@click.option("--clips", is_flag=True, help="Score the labelled spans of streams as trimmed clips.")
@click.option("--iou", type=Number(0.001, 1), help="The overlap that makes an event a hit.")
@click.option(
    "--within",
    type=Number(0.001),
    metavar="SECONDS",
    help="Instead: a hit's start message comes this near the middle of the true event.",
)
@click.option(
    "--report", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE.html", help="Write a report."
)
@training_options
@sensitivity_option
@read_options
@json_option
def command(
    path: Path,
    model_path: Path | None,
    protocol_name: str | None,
    list_protocols: bool,
    folds: int | None,
    group_by: str | None,
    clips: bool,
    iou: float | None,
    within: float | None,
    report: Path | None,
    config_name: str | None,
    people: int | None,
    seed: int,
    device: str,
    backend: Literal["streamsig", "iisignature"],
    scheduler: str | None,
    sensitivity: float,
    options: ReadOptions,
    as_json: bool,
) -> None:
    """Score --model on DATASET, or train and score --config under --protocol.

    Takes are scored as clips, and labelled streams by the events of a recognizer. With neither option, the
    starter model is scored if it knows every label; otherwise the default config is.
    """
    trains = any((config_name, protocol_name, folds, group_by, people))
    if model_path and trains:
        raise StreamsigError(
            "--model scores a trained model on all of the data set. --config, --protocol, --folds, "
            "--group-by and --people train new ones. Give one or the other."
        )
    if sum(map(bool, (clips, iou, within))) > 1:
        raise StreamsigError("Give only one of --clips, --iou and --within.")
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise StreamsigError(f"Cannot write the report {report}. Name an .html file in a folder that exists.")
    if list_protocols:
        return _print_protocols(load_dataset(path, options), as_json)

    def chosen(usual: Rule | None) -> Rule | None:
        return None if clips else Overlap(iou) if iou else Instant(within) if within else usual

    model = None if trains else load(model_path)
    config, run = load_config(config_name or "default"), RunOptions(seed, device, backend)
    with announce_compiling(), cluster(scheduler):
        dataset = load_dataset(
            path, looking_for(options, model.people if model else people or config.body.people)
        )
        if model and (model_path or _labels(dataset) <= set(model.labels)):
            evaluation = score_model(model, dataset, chosen(usual_rule(dataset)), sensitivity)
            summary = summarize(evaluation, dataset.name, str(model_path or "starter model"), None)
        else:
            protocol = get_protocol(dataset, protocol_name, folds, group_by)
            protocol = replace(protocol, rule=chosen(protocol.rule))
            log.info("Training and scoring under the protocol %s: %s.", protocol.name, protocol.description)
            config = config_for([dataset], config, people)
            evaluation = cross_validate(dataset, protocol, config, run, sensitivity)
            summary = summarize(evaluation, dataset.name, f"config {config_name or 'default'}", protocol.name)

    if as_json:
        print_json(asdict(summary))
    else:
        _print_summary(summary)
    for note in summary.notes:
        log.warning("%s", printable(note))
    if report:
        write_report(report, summary, evaluation)
        log.info("Wrote %s.", report)


def _labels(dataset: Dataset) -> set[str]:
    return {str(clip.label) for clip in examples(dataset, None)}


def _print_protocols(dataset: Dataset, as_json: bool) -> None:
    for name, protocol in protocols_for(dataset).items():
        if as_json:
            print_json({"protocol": name, "description": protocol.description})
        else:
            click.echo(f"{name:22} {protocol.description}")


def _print_summary(summary: Summary) -> None:
    click.secho(printable(f"{summary.dataset}: {wording.subtitle(summary)}"), bold=True)
    if 1 < len(summary.folds) <= MAX_FOLDS_SHOWN:
        _print_table(wording.fold_table(summary))
    if summary.clips:
        _print_table(wording.label_table(summary.clips.labels))
        _print_figures(wording.clip_figures(summary, summary.clips))
    if summary.live:
        _print_table(wording.live_table(summary.live))
    if summary.events:
        if summary.events.labels:
            _print_table(wording.label_table(summary.events.labels))
        _print_figures(wording.event_figures(summary, summary.events))


def _print_table(content: wording.Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    first, *others = content.header
    table = Table(
        Column(first, overflow="fold"), *(Column(name, justify="right") for name in others), box=box.SIMPLE
    )
    for row in content.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)


def _print_figures(figures: list[wording.Figure]) -> None:
    for figure in figures:
        click.echo(f"{figure.name:20} {click.style(figure.value.rjust(7), bold=True)}  {figure.detail}")
