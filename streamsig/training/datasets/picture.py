"""A picture of a recording, to check by eye that it was read the right way round."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streamsig.capture.names import printable
from streamsig.figures import save_figure
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Recording
from streamsig.pose.stick_figure import stick_figure

POSES = 8
MAX_POINTS = 4000
COLOURS = {"left": "#1f77b4", "right": "#e8710a", None: "#555555"}


def draw_recording(recording: Recording, path: Path) -> None:
    """Poses from the front and, in 3D, from the side, above a timeline of motion and labels."""
    seen = np.flatnonzero(recording.present.any(axis=1))
    chosen = np.unique(seen[np.linspace(0, len(seen) - 1, POSES).round().astype(int)])
    # From the camera, the person's right is on our left; from their right, they face to our right.
    views = {"from the camera": 0, "from the right": 2} if recording.dims == 3 else {"from the camera": 0}
    figure = Figure(figsize=(13, 2.2 + 2.4 * len(views)), layout="constrained")
    grid = figure.add_gridspec(len(views) + 1, POSES, height_ratios=[*[1.5] * len(views), 1])
    poses = recording.points[chosen].astype(float)
    poses -= (np.nanmin(poses, axis=(1, 2), keepdims=True) + np.nanmax(poses, axis=(1, 2), keepdims=True)) / 2
    reach = 1.1 * np.nanmax(np.abs(poses), axis=(0, 1, 2)) + 1e-9
    for row, (view, axis) in enumerate(views.items()):
        for column, (frame, people) in enumerate(zip(chosen, poses, strict=True)):
            axes = figure.add_subplot(grid[row, column], xticks=[], yticks=[], frame_on=False, aspect="equal")
            width = max(reach[0], reach[-1] * (recording.dims == 3), 0.6 * reach[1])
            axes.set(xlim=(width, -width), ylim=(-reach[1], reach[1]), ylabel="" if column else view)
            if row == 0:
                axes.set_title(f"{recording.times[frame]:.2f} s", fontsize=9)
            for person in people:
                _draw_pose(axes, recording.layout, person[:, [axis, 1]])
    _draw_timeline(figure.add_subplot(grid[-1, :]), recording)
    title = f"{recording.name}: {recording.label}" if recording.label else recording.name
    figure.suptitle(f"{printable(title)}\nleft is blue, right is orange", fontsize=10, parse_math=False)
    save_figure(figure, path)


def _draw_pose(axes: Axes, layout: Layout, points: np.ndarray) -> None:
    figure = stick_figure(layout)
    for start, end, side, is_finger in figure.seen(points):
        width = 0.7 if is_finger and figure.torso else 2
        axes.plot(*points[[start, end]].T, "o-", color=COLOURS[side], linewidth=width, markersize=1.5 * width)
    axes.plot(*points.T, ".", color=COLOURS[None], markersize=2, zorder=1)  # also the face, to show its way
    if figure.head is not None:
        axes.plot(*points[figure.head], "o", color=COLOURS[None], markersize=5)


def _draw_timeline(axes: Axes, recording: Recording) -> None:
    shown = recording.select(slice(None, None, len(recording.times) // MAX_POINTS + 1))
    steps = np.ma.masked_invalid(np.linalg.norm(np.diff(shown.points, axis=0), axis=3)).mean(axis=2)
    axes.plot(shown.times[1:], steps / np.diff(shown.times)[:, None], linewidth=1, color="#333333")
    labels = sorted({span.label for span in recording.spans or ()})
    bands = {}
    for span in recording.spans or ():
        colour = colormaps["tab10"](labels.index(span.label) % 10)
        bands[span.label] = axes.axvspan(span.start, span.end, color=colour, alpha=0.3, linewidth=0)
    if bands:
        names = map(printable, bands)
        legend = axes.legend(
            bands.values(), names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=8, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    axes.set(xlabel="seconds", ylabel="mean joint speed", ylim=(0, None))
    axes.margins(x=0)
    axes.spines[["top", "right"]].set_visible(False)
