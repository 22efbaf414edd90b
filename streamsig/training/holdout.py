"""For read-outs that are too costly to fit once for each fold: one fold to calibrate the decoder on."""

import numpy as np

from streamsig.training.targets import Episode, without_fold


def held_out(episodes: list[Episode], steps: int) -> tuple[list[int], list[Episode]]:
    """The indices of about so many steps of episodes to score, and the episodes to learn from before that."""
    fold = next((episode.fold for episode in episodes if episode.spans), 0)
    scored = [index for index, e in enumerate(episodes) if e.fold == fold and e.spans is not None]
    scored.sort(key=lambda index: not episodes[index].recorded)
    lengths = np.cumsum([len(episodes[index].poses) for index in scored])
    return scored[: np.searchsorted(lengths, steps) + 1], without_fold(episodes, fold)
