"""The paper's network in PyTorch: two linear layers, with DropConnect on the first.

A step touches only the connections that it keeps. The terms are cut into blocks, and the mask is drawn for
blocks and hidden units: some of the blocks, and some of the units for each, so that every connection is kept
with the configured probability. A dropped weight catches up on its momentum when it is next used.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch

from streamsig.errors import StreamsigError
from streamsig.methods.psf.fitting.settings import NetworkSettings

BLOCKS = 1024
MANY_TERMS = 50_000
SKIPPED_BLOCKS = 5
"""With many terms, a step reads one block in this many and keeps that many times more of its connections."""


def get_device(name: str) -> torch.device:
    try:
        return (torch.ones(1, device=name) + 1).cpu().new_empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise StreamsigError(
            f"PyTorch cannot use --device {name}: {str(error).splitlines()[0][:200]}. Leave it out to train "
            "on the processor."
        ) from error


class Network:
    def __init__(
        self,
        terms: int,
        classes: int,
        length: float,
        settings: NetworkSettings,
        device: torch.device,
        random: np.random.Generator,
    ) -> None:
        """`length` is that of a typical row. It sets the factor on the connections that are kept."""
        self._terms, self._device, self._random = terms, device, random
        self._hidden = settings.hidden
        self._momentum = settings.momentum
        self._keep = 1 - settings.drop_connect
        self._gain = settings.input_length / (length * self._keep) if settings.input_length else 1.0
        self._width = math.ceil(terms / BLOCKS)
        self._blocks = math.ceil(terms / self._width)
        share = self._keep * (SKIPPED_BLOCKS if terms > MANY_TERMS else 1)
        self._units = min(math.ceil(share * self._hidden - 1e-9), self._hidden)

        # The first layer has a row for each block and unit. `_resting` is where momentum will leave it.
        shape = (self._blocks * self._hidden, self._width)
        self._resting = self._uniform(shape, terms)
        self._velocity = torch.from_numpy(np.zeros(shape, np.float32)).to(device)
        self._last_used = np.zeros(shape[0], np.int64)
        self._steps = 0
        self._hidden_bias = torch.zeros(self._hidden, device=device)
        self._second = self._uniform((classes, self._hidden), self._hidden)
        self._bias = torch.zeros(classes, device=device)
        self._dense = (self._hidden_bias, self._second, self._bias)
        self._dense_velocities = [torch.zeros_like(parameter) for parameter in self._dense]
        self._buffers: dict[str, torch.Tensor] = {}

    def pack(self, row: np.ndarray) -> torch.Tensor:
        """A row of normalised terms as `step` takes it: in blocks, in half precision to save memory."""
        packed = torch.empty(self._blocks * self._width, dtype=torch.float16)
        packed[: self._terms], packed[self._terms :] = torch.from_numpy(row), 0
        return packed.view(self._blocks, self._width)

    def draw_mask(self) -> tuple[np.ndarray, np.ndarray]:
        """The blocks that take part in a step, (n,), and the hidden units that each reaches, (n, units)."""
        wanted = self._blocks * self._keep * self._hidden / self._units
        count = min(int(wanted + self._random.random()), self._blocks)
        blocks = np.sort(self._random.choice(self._blocks, count, replace=False))
        starts = self._random.integers(self._hidden, size=(count, 1))
        return blocks, self._random.permutation(self._hidden)[
            (starts + np.arange(self._units)) % self._hidden
        ]

    def step(
        self,
        rows: Sequence[torch.Tensor],
        targets: np.ndarray,
        rate: float,
        mask: tuple[np.ndarray, np.ndarray],
    ) -> float:
        """One step of gradient descent with momentum on a batch. Returns its cross-entropy."""
        blocks, units = mask
        kept = (blocks[:, None] * self._hidden + units).ravel()
        kept_index, unit_index = self._tensor(kept), self._tensor(units.ravel())
        inputs, shape = self._inputs(rows, blocks), (*units.shape, self._width)
        resting, velocity = (
            torch.index_select(whole, 0, kept_index, out=self._buffer(name, len(kept), self._width))
            for name, whole in (("resting", self._resting), ("velocity", self._velocity))
        )
        fading = self._fading(kept)
        weights = resting.addcmul_(velocity, fading, value=-1 / (1 - self._momentum)).view(shape)

        shares = torch.bmm(weights, inputs.transpose(1, 2)).flatten(0, 1)
        hidden = shares.new_zeros(self._hidden, len(rows)).index_add_(0, unit_index, shares).T * self._gain
        hidden, second, bias = (
            tensor.detach().requires_grad_()
            for tensor in (hidden + self._hidden_bias, self._second, self._bias)
        )
        loss = torch.nn.functional.cross_entropy(hidden @ second.T + bias, self._tensor(targets))
        to_hidden, to_second, to_bias = torch.autograd.grad(loss, (hidden, second, bias))

        to_shares = (-rate * self._gain * to_hidden.T)[unit_index].view(*units.shape, len(rows))
        push = torch.bmm(to_shares, inputs, out=weights).flatten(0, 1)
        self._resting.index_add_(0, kept_index, push, alpha=1 / (1 - self._momentum))
        self._velocity.index_copy_(0, kept_index, push.addcmul_(velocity, fading))
        self._steps += 1
        self._last_used[kept] = self._steps
        gradients = (to_hidden.sum(dim=0), to_second, to_bias)
        for parameter, moving, gradient in zip(self._dense, self._dense_velocities, gradients, strict=True):
            parameter += moving.mul_(self._momentum).sub_(gradient, alpha=rate)
        return loss.item()

    def layers(self) -> tuple[torch.Tensor, ...]:
        """The first layer as it is now, (blocks, hidden, width), its bias, the second layer and its bias."""
        fading = self._fading(np.arange(len(self._resting)))
        first = torch.addcmul(self._resting, self._velocity, fading, value=-1 / (1 - self._momentum))
        return first.view(self._blocks, self._hidden, self._width), *self._dense

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        """One matrix, (classes, terms), and one bias: the network's scores, averaged over all masks."""
        first, hidden_bias, second, bias = self.layers()
        weights = (self._keep * self._gain * second @ first).transpose(0, 1).flatten(1)[:, : self._terms]
        return np.ascontiguousarray(weights.cpu().numpy()), (second @ hidden_bias + bias).cpu().numpy()

    def _inputs(self, rows: Sequence[torch.Tensor], blocks: np.ndarray) -> torch.Tensor:
        """(blocks, batch, width) float32."""
        inputs, index = self._buffer("inputs", len(blocks), len(rows), self._width), torch.from_numpy(blocks)
        for place, row in enumerate(rows):
            inputs[:, place] = row.index_select(0, index)
        return inputs

    def _fading(self, rows: np.ndarray) -> torch.Tensor:
        """(rows, 1): the share of each row's stored velocity that moves it in the next step."""
        fading = self._momentum ** (self._steps + 1.0 - self._last_used[rows, None])
        return self._tensor(np.where(fading > 1e-8, fading, 0).astype(np.float32))

    def _buffer(self, name: str, *shape: int) -> torch.Tensor:
        """Memory that is used again in every step, since fresh pages cost more than the arithmetic."""
        if name not in self._buffers or self._buffers[name].numel() < math.prod(shape):
            self._buffers[name] = torch.empty(math.prod(shape), device=self._device)
        return self._buffers[name][: math.prod(shape)].view(shape)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)

    def _uniform(self, shape: tuple[int, int], inputs: int) -> torch.Tensor:
        return self._tensor(self._random.random(shape, np.float32)).sub_(0.5).mul_(2 / math.sqrt(inputs))
