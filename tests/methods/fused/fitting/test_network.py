import numpy as np

from streamsig.methods.fused.fitting.network import fit_network
from streamsig.methods.fused.fitting.settings import Settings


def test_it_learns_what_no_line_separates_from_the_rows_that_it_is_given():
    inputs = np.random.default_rng(0).normal(size=(2000, 2)).astype(np.float32)
    truth, taught = (inputs.prod(axis=1) > 0).astype(int), np.arange(2000) < 1000
    network = fit_network(
        inputs, np.where(taught, truth, 1 - truth), 1.0 * taught, 2, Settings(noise=0), 400, 0
    )
    assert (network(inputs[~taught]).argmax(axis=1) == truth[~taught]).mean() > 0.95
