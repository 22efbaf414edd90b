"""The live gLDS refit beside TensorLy's Tucker and the textbook steps: `python -m benchmarks.glds_refit`."""

from functools import partial, reduce

import numpy as np
from scipy.linalg import subspace_angles
from tensorly.decomposition import tucker

from benchmarks.tables import print_table
from benchmarks.timing import side_by_side
from streamsig.capture.performer import DEMO_ACTIONS, perform
from streamsig.glds.representations import rigid_bodies
from streamsig.glds.sliding import SubspaceBank
from streamsig.glds.subspace import Dynamics

CASES = {
    "13 x 3 joints, 16 steps, order 3, full ranks": ((13, 3), 16, Dynamics(3, 4)),
    "13 x 3 joints, 32 steps, order 5, full ranks": ((13, 3), 32, Dynamics(5, 5)),
    "19 x 9 rigid bodies, 32 steps, order 5, full ranks": ((19, 9), 32, Dynamics(5, 5)),
    "19 x 9 rigid bodies, 32 steps, order 5, ranks (8, 4)": ((19, 9), 32, Dynamics(5, 5, (8, 4))),
}
TIMED_WINDOWS = 8
CHECKED_WINDOWS = 60


def textbook(window: np.ndarray, dynamics: Dynamics) -> np.ndarray:
    """The paper's Algorithm 1 for (steps, *frame), with A scaled to be stable: (blocks * size, order)."""
    series = np.moveaxis(window.astype(float), 0, -1)
    if dynamics.centred:
        series = series - series.mean(axis=-1, keepdims=True)
    core, factors = tucker(series, [*(dynamics.ranks or window.shape[1:]), dynamics.order])
    observation = reduce(np.kron, factors[:-1])
    states = core.reshape(-1, dynamics.order) @ factors[-1].T
    transition = states[:, 1:] @ np.linalg.pinv(states[:, :-1], rcond=1e-10)
    transition /= max(1, np.abs(np.linalg.eigvals(transition)).max())
    blocks = [observation]
    while len(blocks) < dynamics.blocks:
        blocks.append(blocks[-1] @ transition)
    return np.linalg.svd(np.vstack(blocks), full_matrices=False)[0][:, : dynamics.order]


def performer_frames(shape: tuple[int, int]) -> np.ndarray:
    """(frames, *shape) of the synthetic performer at 15 steps a second, acting and pausing."""
    stream = perform([part for action in DEMO_ACTIONS for part in (1.0, action)], seed=0, fps=15)
    points = stream.points[:, 0] - stream.points[:, 0, :1]
    frames = rigid_bodies(points, np.array(stream.layout.bones)) if shape[1] == 9 else points[:, 3:]
    return frames[:, : shape[0]].astype(np.float32)


def compare(shape: tuple[int, int], steps: int, dynamics: Dynamics) -> tuple[float, float, float]:
    """Seconds for a textbook fit and for one call of the bank, and their largest principal angle."""
    frames = performer_frames(shape)
    bank = SubspaceBank(shape, steps, dynamics)
    bank.reset(0)
    bases = bank.advance(np.zeros(len(frames), int), frames)[1].astype(float)
    ends = np.linspace(steps, len(frames), CHECKED_WINDOWS).astype(int)
    windows = [frames[end - steps : end] for end in ends]
    angle = max(
        subspace_angles(bases[end - 1].T, textbook(window, dynamics)).max()
        for end, window in zip(ends, windows, strict=True)
    )
    theirs = [partial(textbook, window, dynamics) for window in windows[:: len(windows) // TIMED_WINDOWS]]
    ours = [partial(bank.advance, np.zeros(1, int), frame[None]) for frame in frames]
    times = side_by_side(
        {"theirs": lambda: [call() for call in theirs], "ours": lambda: [call() for call in ours]}, rounds=5
    )
    return times["theirs"] / len(theirs), times["ours"] / len(ours), angle


def main() -> None:
    rows = []
    for name, case in CASES.items():
        theirs, ours, angle = compare(*case)
        rows.append(
            [name, f"{theirs * 1e6:.0f}", f"{ours * 1e6:.1f}", f"{theirs / ours:.0f}x", f"{angle:.0e}"]
        )
    print_table(["Window", "Textbook, µs", "Live refit, µs", "Ratio", "Largest angle, rad"], rows)


if __name__ == "__main__":
    main()
