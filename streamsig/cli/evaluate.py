"""`streamsig evaluate`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import PATH, Number, json_option, print_json, read_options, sensitivity_option
from streamsig.cli.tables import print_table
from streamsig.cli.training_options import training_options
from streamsig.evaluation import wording
from streamsig.evaluation.evaluate import evaluate
from streamsig.evaluation.folds import DEFAULT_FOLDS
from streamsig.evaluation.protocols import protocols_for
from streamsig.evaluation.report import check_report_name, write_report
from streamsig.evaluation.result import Result
from streamsig.progress import display
from streamsig.training.datasets import load_dataset

log = logging.getLogger("streamsig")


@click.command("evaluate")
@click.argument("path", metavar="DATASET", type=PATH)
@click.option("--model", type=PATH, help="Score this trained model.")
@click.option(
    "--config",
    multiple=True,
    metavar="NAME_OR_FILE",
    help="default, psf, glds or a TOML file. Repeat it to compare.",
)
@click.option("--protocol", metavar="NAME", help="How to split into training and test.")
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
    config: tuple[str, ...],
    list_protocols: bool,
    report: Path | None,
    options: ReadOptions,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score --model on DATASET, or train and score each --config under --protocol.

    Takes are scored as clips, and labelled streams by the events of a recognizer. With neither option, the
    starter model is scored if it knows every label; otherwise the default config is.
    """
    if report:
        check_report_name(report)
    if list_protocols:
        for name, protocol in protocols_for(load_dataset(path, options)).items():
            if as_json:
                print_json({"protocol": name, "description": protocol.description})
            else:
                click.echo(f"{name:22} {protocol.description}")
        return
    with display() as progress:
        settings |= {"options": options, "progress": progress}
        results: Sequence[Result] = (
            evaluate(path, config=config, **settings) if config else [evaluate(path, **settings)]
        )

    if as_json:
        for result in results:
            print_json(result.to_dict())
    else:
        click.secho(printable(f"{results[0].dataset}: {wording.subtitle(*results)}"), bold=True)
        if len(results) == 1:
            _print_result(results[0])
        else:
            for table in wording.comparison_tables(results):
                _print_table(table)
    for note in wording.notes(results):
        log.warning("%s", printable(note))
    if report:
        write_report(report, results)
        log.info("Wrote %s.", report)


def _print_result(result: Result) -> None:
    if 1 < len(result.folds) <= wording.MOST_FOLDS_SHOWN:
        _print_table(wording.fold_table(result))
    if result.clips:
        _print_table(wording.label_table(result.clips.labels))
    _print_figures(wording.clip_figures(result))
    if result.live:
        _print_table(wording.live_table(result.live))
    if result.events and result.events.labels:
        _print_table(wording.label_table(result.events.labels))
    _print_figures(wording.event_figures(result))


def _print_table(table: wording.Table) -> None:
    click.echo()
    print_table(table.header, table.rows, table.best)


def _print_figures(figures: list[wording.Figure]) -> None:
    click.echo(nl=bool(figures))
    for figure in figures:
        click.echo(f"{figure.name:20} {click.style(figure.value.rjust(7), bold=True)}  {figure.detail}")
