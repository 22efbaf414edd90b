"""An evaluation as one HTML page that needs no other file, no script and no network."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from streamsig.evaluation import wording
from streamsig.evaluation.evaluate import Evaluation
from streamsig.evaluation.metrics import clip_confusions, event_confusions
from streamsig.evaluation.report.matrix import matrix
from streamsig.evaluation.report.mistakes import clip_mistakes, event_mistakes
from streamsig.evaluation.report.timelines import timelines
from streamsig.evaluation.summary import Summary
from streamsig.files import atomic_write


def write_report(path: Path, summary: Summary, evaluation: Evaluation) -> None:
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        summary=summary,
        wording=wording,
        clip_matrix=matrix(clip_confusions(evaluation.clips)),
        event_matrix=matrix(event_confusions(evaluation.streams)),
        clip_mistakes=clip_mistakes(evaluation.clips),
        event_mistakes=event_mistakes(evaluation.streams),
        timelines=timelines(evaluation.streams),
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))  # a file's name need not be Unicode
