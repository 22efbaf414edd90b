"""Teaching the network from examples whose features need not all fit in memory."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Generic, TypeVar

import numpy as np
import torch

from streamsig.errors import StreamsigError
from streamsig.progress import progress
from streamsig.recognition.psf.features import FeatureSet
from streamsig.recognition.psf.linear import Classifier
from streamsig.training.psf.network import Network
from streamsig.training.workers import map_chunks

Example = TypeVar("Example")
TERMS_IN_A_CHUNK = 1 << 22
SMALLEST_LIMIT = 1e-12
"""A term that is never larger than this is left out."""


def rows_of(
    describe: Callable[[Example], np.ndarray], examples: Sequence[Example], terms: int
) -> Iterator[np.ndarray]:
    """Each example's row of terms, computed by the workers a few at a time."""
    size = min(max(1, TERMS_IN_A_CHUNK // terms), 64)
    chunks = [examples[first : first + size] for first in range(0, len(examples), size)]
    return chain.from_iterable(map_chunks(partial(_describe_all, describe), chunks, "Computing signatures"))


def _describe_all(describe: Callable[[Example], np.ndarray], examples: Iterable[Example]) -> list[np.ndarray]:
    return [describe(example) for example in examples]


class Learner(Generic[Example]):
    """A network, and the way from an example to its input: each term over its limit, within [-1, 1]."""

    def __init__(
        self,
        features: FeatureSet,
        describe: Callable[[Example], np.ndarray],
        limits: np.ndarray,
        network: Network,
    ) -> None:
        self._features, self._describe, self._limits, self._network = features, describe, limits, network
        self._gains = (limits > SMALLEST_LIMIT) / np.maximum(limits, np.float32(SMALLEST_LIMIT))

    def normalised(self, row: np.ndarray) -> np.ndarray:
        scaled = row * self._gains
        return scaled.clip(-1, 1, out=scaled)

    def learn(
        self,
        examples: Sequence[Example],
        targets: np.ndarray,
        batches: Sequence[np.ndarray],
        rates: Iterable[float],
        memory: int = 0,
    ) -> None:
        """Take a step for each batch of indices. Rows that come again are kept in up to `memory` bytes."""
        order = np.concatenate(batches).tolist()
        repeated = [index for index, times in Counter(order).most_common() if times > 1]
        keep = repeated[: memory // (2 * self._features.size)]
        kept = dict(zip(keep, self._packed([examples[index] for index in keep]), strict=True))
        fresh = self._packed([examples[index] for index in order if index not in kept])
        rows = (kept[index] if index in kept else next(fresh) for index in order)
        for batch, rate in zip(progress(batches, "Training the network"), rates, strict=True):
            loss = self._network.step(
                list(islice(rows, len(batch))), targets[batch], rate, self._network.draw_mask()
            )
            if not math.isfinite(loss):
                raise StreamsigError(
                    "The psf network diverged. Under [psf], lower `network.learning_rate` and `stream.step_size`."
                )

    def classifier(self) -> Classifier:
        weights, bias = self._network.folded()
        return Classifier(self._features, self._limits, weights * self._gains, bias)

    def _packed(self, examples: Sequence[Example]) -> Iterator[torch.Tensor]:
        rows = rows_of(self._describe, examples, self._features.size)
        return (self._network.pack(self.normalised(row)) for row in rows)
