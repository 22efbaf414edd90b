"""The rankings drawn on skeletons, and the spans of time as shaded bars: a row for each label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from streamsig.capture.names import printable
from streamsig.errors import StreamsigError
from streamsig.evaluation.explain.ranking import Explanation, Ranking, Span
from streamsig.figures import check_picture_name, save_figure
from streamsig.pose.body import Body
from streamsig.pose.layouts import LAYOUTS

MAX_LABELS = 64
RANK_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#777777")


def draw_explanations(explanations: Sequence[Explanation], path: Path) -> None:
    check_picture_name(path)
    if len(explanations) > MAX_LABELS:
        raise StreamsigError(f"A picture holds {MAX_LABELS} labels at most. Choose some with --label.")
    columns = sorted({(ranking.moving, ranking.size) for one in explanations for ranking in one.rankings})
    widths = [1.15 * max(one.body.people + (one.body.part == "hands") for one in explanations)] * len(
        columns
    ) + [3.4]
    height = 2 * len(explanations) + 1.1
    figure = Figure(figsize=(max(sum(widths) + 1, 8.5), height))
    margins = {"left": 0.05, "right": 0.97, "top": 1 - 0.95 / height, "bottom": 0.3 / height}
    grid = figure.add_gridspec(len(explanations), len(widths), width_ratios=widths, **margins)
    titled = next((row for row, one in enumerate(explanations) if one.rankings), 0)
    for row, explanation in enumerate(explanations):
        for ranking in explanation.rankings:
            axes = figure.add_subplot(grid[row, columns.index((ranking.moving, ranking.size))])
            _draw_ranking(axes, ranking, explanation.body)
            if row == titled:
                axes.set_title(f"{ranking.aspect}\n{ranking.kind}{'*' * ranking.derived}", fontsize=9)
        axes = figure.add_subplot(grid[row, -1])
        if explanation.rankings:
            _draw_spans(axes, explanation.spans)
        else:
            axes.set_axis_off()
            figure.text(
                0.07, axes.get_position().intervaly.mean(), "No joint sets it apart from other labels."
            )
        if row == titled:
            axes.set_title("time spans\n(darker weighs more)", fontsize=9)
        middle = axes.get_position().intervaly.mean()
        name = printable(explanation.label)[:24]
        figure.text(
            0.025, middle, name, rotation=90, ha="center", va="center", weight="bold", parse_math=False
        )
    derived = any(ranking.derived for ranking in explanations[titled].rankings)
    caption = "Orange is first, blue second, green third. The person faces you."
    figure.text(
        0.5, 1 - 0.3 / height, caption + derived * " * Derived from groups of other sizes.", ha="center"
    )
    save_figure(figure, path)


def _draw_ranking(axes: Axes, ranking: Ranking, body: Body) -> None:
    places = (
        _places(body) if body.part == "body" else np.array([_on_open_hand(joint) for joint in body.joints])
    )
    axes.plot(*places[body.bones].transpose(2, 1, 0), color="#c4c4c4", linewidth=2, solid_capstyle="round")
    axes.scatter(places[:, 0], places[:, 1], color="#a0a0a0", s=8, zorder=2)
    for rank, (group, _) in enumerate(ranking.groups):
        colour, corners = RANK_COLOURS[min(rank, 3)], places[list(group)].T
        # Better ones are larger and lie below, so that a shared joint or side shows them all.
        axes.scatter(
            corners[0],
            corners[1],
            color=colour,
            s=(90, 40, 14, 8)[min(rank, 3)],
            linewidth=0,
            zorder=4 + rank,
        )
        axes.fill(*corners, color=colour, alpha=0.15, linewidth=0)
        axes.fill(*corners, fill=False, color=colour, linewidth=max(3 - rank, 0.6), zorder=3 + rank)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1)
    axes.set_axis_off()


def _places(body: Body) -> np.ndarray:
    """(points, 2): each person's rest pose, facing the camera and made symmetric, side by side."""
    people = body.rest.reshape(body.people, len(body.joints), -1).astype(float)
    people -= people.mean(axis=1, keepdims=True)
    opposite = list(body.layout.mirrored)
    rights = np.array(["right" in joint.lower() for joint in body.joints])
    for number, person in enumerate(people):
        across = (person - person[opposite])[rights].sum(axis=0) * (1, 0, 1)[: body.dims]
        if length := np.linalg.norm(across):
            person[:, 0] = (person - person[opposite]) @ across / length / 2
            person[:, 1] = (person + person[opposite])[:, 1] / 2
        person[:, 0] = number * 1.6 * np.ptp(person[:, 0]) - person[:, 0]
    return people[..., :2].reshape(-1, 2)


def _on_open_hand(joint: str) -> tuple[float, float]:
    """A joint's place on a spread hand with its palm to the viewer. A hand at rest hides its own fingers."""
    name = joint.removeprefix("left_").removeprefix("right_")
    digit, link = (
        divmod(LAYOUTS["hand21"].index(name) - 1, 4) if name in LAYOUTS["hand21"].joints else (-1, 0)
    )
    angle, length = (0.95, 0.35 + 0.3 * link) if digit == 0 else (0.6 - 0.3 * digit, 1 + 0.3 * link)
    x, y = (0, 0) if digit < 0 else (length * np.sin(angle), length * np.cos(angle))
    return (1.3 - x if joint.startswith("left_") else x - 1.3), y


def _draw_spans(axes: Axes, spans: dict[Span, float]) -> None:
    """A line for each scale. Overlapping spans of one scale alternate between two lines."""
    shade = Normalize(min([0.9, *spans.values()]), max([1.1, *spans.values()]))
    lines: list[list[Span]] = []
    for (start, end), score in spans.items():
        fits = (line for line in lines if _continues(line[-1], (start, end)))
        if (line := next(fits, None)) is None:
            lines.append(line := [])
        line.append((start, end))
        width, place = max(end - start, 0.06), (start + end) / 2
        colour = colormaps["Purples"](0.1 + 0.9 * shade(score))
        axes.barh(
            lines.index(line), width, left=place - width / 2, height=0.85, color=colour, edgecolor="white"
        )
        ink = "white" if shade(score) > 0.5 else "black"
        axes.text(place, lines.index(line), f"{score:.2f}", ha="center", va="center", fontsize=7, color=ink)
    axes.set(xlim=(-0.04, 1.04), ylim=(max(len(lines), 3) - 0.4, -0.6), yticks=[])
    axes.set_xticks([0, 0.5, 1], ["start", "middle", "end"], fontsize=8)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _continues(earlier: Span, later: Span) -> bool:
    same_scale = abs((earlier[1] - earlier[0]) - (later[1] - later[0])) < 0.02
    return same_scale and earlier[1] <= later[0] + 0.001
