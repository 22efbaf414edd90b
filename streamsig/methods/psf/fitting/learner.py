"""Training the network from examples whose features need not all fit in memory."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Generic, TypeVar

import numpy as np
import torch

from streamsig.errors import StreamsigError
from streamsig.methods.psf.features import FeatureSet
from streamsig.methods.psf.fitting.network import Network, get_device
from streamsig.methods.psf.fitting.settings import NetworkSettings
from streamsig.methods.psf.linear import Classifier
from streamsig.progress import Progress, reported
from streamsig.training.task import RunOptions
from streamsig.training.workers import chunked, map_chunks

log = logging.getLogger("streamsig")
Example = TypeVar("Example")
TERMS_IN_A_CHUNK = 1 << 22
EXAMPLES_FOR_LENGTH = 32
DIVERGED = 1000
SLOWINGS = (1, 3, 9)
"""A network that diverges starts again, with its learning rate divided by the next of these."""
SMALLEST_RANGE = 1e-12
"""A term that varies by less than this is left out."""


def rows_of(
    describe: Callable[[Example], np.ndarray], examples: Sequence[Example], terms: int
) -> Iterator[np.ndarray]:
    """Each example's row of terms, computed by the workers a few at a time."""
    chunks = chunked(examples, min(max(1, TERMS_IN_A_CHUNK // terms), 64))
    return chain.from_iterable(map_chunks(partial(_describe_all, describe), chunks, "Computing signatures"))


def _describe_all(describe: Callable[[Example], np.ndarray], examples: Iterable[Example]) -> list[np.ndarray]:
    return [describe(example) for example in examples]


class Learner(Generic[Example]):
    """A network, and the way from an example to its input: each term's range mapped to [-1, 1]."""

    def __init__(
        self,
        run: RunOptions,
        settings: NetworkSettings,
        features: FeatureSet,
        classes: int,
        describe: Callable[[Example], np.ndarray],
        limits: np.ndarray,
        sample: Sequence[Example],
    ) -> None:
        """`limits` is (2, terms): the ends of each range. `sample` holds examples in random order."""
        self._features, self._describe, self._limits = features, describe, limits
        self._centres, half_range = limits.mean(axis=0), np.ptp(limits, axis=0) / 2
        self._gains = (half_range > SMALLEST_RANGE) / np.maximum(half_range, np.float32(SMALLEST_RANGE))
        squares = [np.square(row).sum() for row in self._normalised(sample[:EXAMPLES_FOR_LENGTH])]
        length, device = math.sqrt(max(float(np.mean(squares)), 1)), get_device(run.device)
        random = np.random.default_rng(run.seed)
        self._new_network = partial(Network, features.size, classes, length, settings, device, random)
        self._network = self._new_network()

    def learn(
        self,
        examples: Sequence[Example],
        targets: np.ndarray,
        batches: Sequence[np.ndarray],
        rates: Sequence[float],
        progress: Progress,
        memory: int = 0,
    ) -> None:
        """Take a step for each batch of indices. Rows that come again are kept in up to `memory` bytes."""
        order = np.concatenate(batches).tolist()
        repeated = [index for index, times in Counter(order).most_common() if times > 1]
        keep = repeated[: memory // (2 * self._features.size)]
        kept = dict(zip(keep, self._packed([examples[index] for index in keep]), strict=True))
        for slowing in SLOWINGS:
            fresh = self._packed([examples[index] for index in order if index not in kept])
            rows = (kept[index] if index in kept else next(fresh) for index in order)
            for batch, rate in zip(reported(batches, "Training the network", progress), rates, strict=True):
                inputs, mask = list(islice(rows, len(batch))), self._network.draw_mask()
                if not self._network.step(inputs, targets[batch], rate / slowing, mask) < DIVERGED:
                    break
            else:
                return
            log.warning("The psf network diverged at a learning rate of %.2g.", rates[0] / slowing)
            del self._network  # two at once might not fit
            self._network = self._new_network()
        raise StreamsigError("The psf network keeps diverging. Under [psf], lower `network.learning_rate`.")

    def classifier(self) -> Classifier:
        weights, bias = self._network.folded()
        weights *= self._gains
        return Classifier(self._features, self._limits, weights, bias - weights @ self._centres)

    def _normalised(self, examples: Sequence[Example]) -> Iterator[np.ndarray]:
        for row in rows_of(self._describe, examples, self._features.size):
            scaled = row - self._centres
            scaled *= self._gains
            yield scaled.clip(-1, 1, out=scaled)

    def _packed(self, examples: Sequence[Example]) -> Iterator[torch.Tensor]:
        return map(self._network.pack, self._normalised(examples))
