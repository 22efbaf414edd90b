"""Results as SVG plots, and as one HTML page that needs no other file, no script and no network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from streamsig.capture.names import printable
from streamsig.errors import StreamsigError
from streamsig.evaluation import wording
from streamsig.evaluation.report import mistakes
from streamsig.evaluation.report.timelines import timelines
from streamsig.files import atomic_write

if TYPE_CHECKING:
    from streamsig.evaluation.result import Result

_templates = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["printable"] = printable  # XML cannot hold control characters


@dataclass(frozen=True)
class Plot:
    """A picture that a notebook shows by itself."""

    svg: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise StreamsigError(f"{path}: a plot's name should end in .svg.")
        _write(Path(path), self.svg)

    def _repr_svg_(self) -> str:
        return self.svg


def plots(result: Result) -> dict[str, Plot]:
    matrix, drawn = _templates.get_template("confusion.svg"), {}
    if result.clips:
        drawn["clip_confusion"] = matrix.render(confusion=result.clips.confusion)
    if result.events and result.events.labels:
        drawn["event_confusion"] = matrix.render(confusion=result.events.confusion)
        drawn["timeline"] = _templates.get_template("timeline.svg").render(
            it=timelines(result.outcomes.streams)
        )
    return {name: Plot(svg) for name, svg in drawn.items()}


def write_report(path: Path, results: Sequence[Result]) -> None:
    check_report_name(path)
    _write(
        path, _templates.get_template("page.html").render(results=results, wording=wording, worst=mistakes)
    )


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise StreamsigError(f"Cannot write the report {path}. Name an .html file in a folder that exists.")


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))  # a file's name need not be Unicode
