"""`streamsig explain`."""

from pathlib import Path
from typing import Any

import click

from streamsig.capture.names import printable
from streamsig.cli.options import PATH, json_option, print_json, track_option
from streamsig.errors import StreamsigError, suggestion
from streamsig.evaluation.explain.ranking import Explanation, explain
from streamsig.pose.frame import Track
from streamsig.recognition.model_file import load


@click.command("explain")
@click.argument("model_path", metavar="[MODEL]", required=False, type=PATH)
@track_option(help="Which starter model.  [default: body]")
@click.option("--label", "labels", multiple=True, help="Only this label; may be repeated.")
@click.option(
    "--top", type=click.IntRange(1, 20), default=3, show_default=True, help="How many of each kind."
)
@click.option("-o", "--output", type=PATH, help="Draw it: a .png, .svg or .pdf file.")
@json_option
def command(
    model_path: Path | None,
    track: Track | None,
    labels: tuple[str, ...],
    top: int,
    output: Path | None,
    as_json: bool,
) -> None:
    """Show which joints, pairs, triples and time spans drive each label of MODEL, or of the starter model."""
    if model_path and track:
        raise StreamsigError("--track chooses a starter model. Leave it out with a model of your own.")
    model = load(model_path, track=track)
    for label in labels:
        if label not in model.labels:
            advice = printable(suggestion(label, model.labels))
            raise StreamsigError(f"The model has no label {label!r}. {advice}")
    explanations = [one for one in explain(model, top) if not labels or one.label in labels]
    if output:
        from streamsig.evaluation.explain.picture import draw_explanations

        draw_explanations(explanations, output)
    for explanation in explanations:
        if as_json:
            print_json(_message(explanation))
        else:
            click.echo("\n".join(map(printable, _lines(explanation, top))) + "\n")
    if not as_json:
        click.echo("A score of 1 is average. * is derived from groups of other sizes.", err=True)
    click.echo(f"Drew {output}." if output else "To see it on a skeleton, add -o FILE.png.", err=True)


def _message(explanation: Explanation) -> dict[str, Any]:
    return {
        "label": explanation.label,
        "part": explanation.body.part,
        "groups": [
            {
                "aspect": ranking.aspect,
                "joints": [explanation.body.point_names[joint] for joint in group],
                "score": round(score, 3),
                "derived": ranking.derived,
            }
            for ranking in explanation.rankings
            for group, score in ranking.groups
        ],
        "spans": [
            {"start": start, "end": end, "score": round(score, 3)}
            for (start, end), score in explanation.spans.items()
        ],
    }


def _lines(explanation: Explanation, top: int) -> list[str]:
    rows = {
        f"{ranking.aspect}, {ranking.kind}{'*' * ranking.derived}": [
            f"{score:.2f}  {' + '.join(explanation.body.point_names[joint] for joint in group)}"
            for group, score in ranking.groups
        ]
        for ranking in explanation.rankings
    }
    spans = sorted(explanation.spans.items(), key=lambda item: -item[1])[:top]
    rows["time spans"] = [
        f"{score:.2f}  {start:.0%} to {end:.0%} of the clip" for (start, end), score in spans
    ]
    if not explanation.rankings:
        why = "That takes two labels or more of one part, and the moments or signatures among the features."
        return [explanation.label, f"  No joint sets it apart from other labels. {why}"]
    lines = [
        f"  {'' if rank else kind:20}{cell}"
        for kind, cells in rows.items()
        for rank, cell in enumerate(cells)
    ]
    return [explanation.label, *lines]
