import numpy as np
import pytest
import torch

from streamsig.errors import StreamsigError
from streamsig.methods.psf.fitting.network import Network, get_device
from streamsig.methods.psf.fitting.settings import NetworkSettings


def network_of(terms, **settings):
    return Network(terms, 3, 1.0, NetworkSettings(**settings), get_device("cpu"), np.random.default_rng(0))


def test_sparse_steps_equal_dense_masked_sgd_with_momentum():
    random, terms = np.random.default_rng(1), 2500
    network = network_of(terms, hidden=8, drop_connect=0.7, input_length=0)
    first, hidden_bias, second, bias = parameters = [p.clone().requires_grad_() for p in network.layers()]
    optimiser = torch.optim.SGD(parameters, lr=0.05, momentum=0.7)
    for _ in range(25):
        rows = [network.pack(random.uniform(-1, 1, terms).astype(np.float32)) for _ in range(5)]
        targets, (blocks, units) = random.integers(3, size=5), network.draw_mask()
        mask = torch.zeros(*first.shape[:2], 1)
        mask[blocks[:, None], units] = 1
        hidden = torch.einsum("nbw,bhw->nh", torch.stack(rows).float(), first * mask) + hidden_bias
        loss = torch.nn.functional.cross_entropy(hidden @ second.T + bias, torch.from_numpy(targets))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        assert network.step(rows, targets, 0.05, (blocks, units)) == pytest.approx(loss.item(), rel=1e-3)
    for ours, theirs in zip(network.layers(), parameters, strict=True):
        torch.testing.assert_close(ours, theirs.detach(), atol=1e-4, rtol=1e-3)

    weights, offset = network.folded()
    expected = (torch.einsum("bw,bhw->h", rows[0].float(), 0.3 * first) + hidden_bias) @ second.T + bias
    np.testing.assert_allclose(
        weights @ rows[0].numpy().ravel()[:terms] + offset, expected.detach(), atol=1e-3
    )


@pytest.mark.parametrize("terms", [7, 300, 60_000])
def test_every_connection_is_kept_one_time_in_twenty(terms):
    network = network_of(terms)
    kept = np.zeros(network.layers()[0].shape[:2])
    for _ in range(2000):
        blocks, units = network.draw_mask()
        kept[blocks[:, None], units] += 1 / 2000
    assert kept.mean() == pytest.approx(0.05, rel=0.01)
    assert np.abs(kept - 0.05).max() < 0.03


@pytest.mark.parametrize("name", ["cuda:99", "gpu", "meta"])
def test_a_device_that_is_not_there_is_refused(name):
    with pytest.raises(StreamsigError, match=f"cannot use --device {name}"):
        get_device(name)
