"""What `streamsig info` finds, laid out for a terminal."""

import json
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import click

from streamsig.capture.names import printable
from streamsig.cli.tables import print_table

MAX_LINES = 30
"""In a list of files or problems. `--json` has them all."""
_INDENT = 16
_PARTS = {"body": "Body", "hand": "Either hand", "hands": "Both hands"}


def print_description(description: dict[str, Any]) -> None:
    {"model": _model, "recording": _recording, "dataset": _dataset}[description["kind"]](description)


def _model(model: dict[str, Any]) -> None:
    _field("Model", f"{model['path']} ({model['bytes'] / 1e6:.1f} MB, format {model['format']})")
    _field("Method", model["method"])
    _field("Labels", ", ".join(model["labels"]))
    _field("Layout", model["layout"] + (", two people" if model["people"] > 1 else ""))
    _field("Tracks", model["track"])
    for index, variant in enumerate(model["variants"]):
        is_first = all(other["part"] != variant["part"] for other in model["variants"][:index])
        if is_first and model["track"] != "body":
            _field(_PARTS[variant["part"]], ", ".join(variant["labels"]))
        summary = f"{len(variant['joints'])} joints in {variant['dims']}D, {variant['rate']:g} steps a second"
        joints = f": {', '.join(variant['joints'])}"
        _field("Runs on" if is_first else "Or on", summary + joints * (variant["part"] == "body"))
    for heading in ("trained_on", "config"):
        click.secho(f"\n{heading.replace('_', ' ').capitalize()}", bold=True)
        for key, value in model[heading].items():
            if key == "live":
                from streamsig.training.advice import in_words  # it brings the whole trainer with it

                for index, (label, forecast) in enumerate(value.items()):
                    _field("" if index else "  live", f"{label}: {in_words(forecast)}", indent=22)
            else:
                _field(f"  {key}", _plain(value), indent=22)


def _recording(recording: dict[str, Any]) -> None:
    _field("Recording", recording["path"])
    _field("Format", recording["format"])
    joints = f"{recording['layout']}, {len(recording['joints'])} joints in {recording['dims']}D"
    _field(
        "Layout", joints + (f": {', '.join(recording['joints'])}" if recording["layout"] == "custom" else "")
    )
    _field("Frames", "{frames} at {fps:.4g} fps: {seconds:.2f} s from {start:.2f} s".format_map(recording))
    _field("People", "{people}; nobody in {empty_frames} frames".format_map(recording))
    _field("Subject", recording["subject"])
    _field(
        "Label" if recording["label"] else "Labels",
        recording["label"] or _plain(recording["labels"]) or "none",
    )
    _missing(recording)
    _list("Spans", [f"{start:8.2f} {end:8.2f}  {label}" for start, end, label in recording["spans"] or ()])
    _list("Problems", recording["problems"], "none found")


def _dataset(dataset: dict[str, Any]) -> None:
    _field("Data set", dataset["path"] + (f" ({dataset['public']})" if dataset["public"] else ""))
    _field(
        "Recordings", "{recordings}: {takes} trimmed takes, {streams} labelled streams".format_map(dataset)
    )
    _field("Frames", "{frames} in {seconds:g} s".format_map(dataset))
    _field("Layouts", ", ".join(f"{name} ({count})" for name, count in dataset["layouts"].items()))
    _field(
        "Frame rates", ", ".join(f"{rate} fps ({count})" for rate, count in dataset["frame_rates"].items())
    )
    _missing(dataset)
    _table(
        ["Label", "Clips", "Subjects", "Shortest", "Median", "Longest"],
        [
            [label, row["clips"], row["subjects"] or "-", *(f"{seconds:.2f} s" for seconds in row["seconds"])]
            for label, row in dataset["labels"].items()
        ],
    )
    _table(
        ["Subject", "Clips", "Labels"],
        [[subject, sum(counts.values()), len(counts)] for subject, counts in dataset["subjects"].items()],
    )
    _list("Duplicates that are kept", [" = ".join(names) for names in dataset["duplicates"]])
    _list("Skipped", ["{file}: {reason}".format_map(entry) for entry in dataset["skipped"]])
    _list("Problems", dataset["problems"], "none found")


def _missing(description: dict[str, Any]) -> None:
    shares = (f"{joint} {share:.1%}" for joint, share in description["missing_joints"].items())
    _field("Missing joints", ", ".join(shares) or "none")
    _field(
        "Hands in view",
        ", ".join(f"{side} {share:.0%}" for side, share in description["hands_in_view"].items()),
    )


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_plain(item)}" for key, item in value.items())
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _field(name: str, text: str | None, indent: int = _INDENT) -> None:
    if text:
        width = max(shutil.get_terminal_size().columns - indent, 40)
        lines = textwrap.wrap(printable(text), width, break_long_words=False, break_on_hyphens=False)
        click.echo(f"{printable(name):{indent - 1}} " + f"\n{'':{indent}}".join(lines))


def _table(header: Sequence[str], rows: Sequence[Iterable[object]]) -> None:
    if rows:
        click.echo()
        print_table(header, rows)


def _list(heading: str, lines: Sequence[str], if_empty: str | None = None) -> None:
    if lines:
        click.secho(f"\n{heading} ({len(lines)})", bold=True)
    elif if_empty:
        click.echo(f"\n{heading}: {if_empty}")
    for line in lines[:MAX_LINES]:
        click.echo(f"  {printable(line)}")
    if len(lines) > MAX_LINES:
        click.echo(f"  and {len(lines) - MAX_LINES} more; --json lists them all")
