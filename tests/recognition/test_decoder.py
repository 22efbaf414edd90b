import numpy as np
import pytest

from streamsig.recognition.decoder import Decoder, DecoderSettings, decode


def parameters(hold=2.0, shortest=0.0):
    each = np.ones(2)
    return DecoderSettings(0.0, 0.5, hold * each, 0.2, 2, shortest * each, 0 * each, 0 * each).parameters()


def scores(first, second=0.0):
    labels = np.stack(np.broadcast_arrays(np.array(first, float), second), axis=1)
    return np.column_stack([labels, 1 - labels.sum(axis=1)])


def test_a_sure_action_starts_sooner_than_a_doubtful_one():
    sure, doubtful = (decode(parameters(), scores([0] * 3 + [level] * 12))[0, 2] for level in (1.0, 0.625))
    assert (sure, doubtful) == (4, 10)


def test_a_spike_starts_nothing_and_a_dip_ends_nothing():
    events = decode(parameters(), scores([0, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0]))
    assert events[:, :4].tolist() == [[0, 4, 5, 10]]


def test_nothing_else_starts_while_an_action_must_still_be_going_on():
    run = scores([1, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0, 0])
    assert decode(parameters(), run)[:, 0].tolist() == [0, 1]
    assert decode(parameters(shortest=7), run)[:, 0].tolist() == [0]


@pytest.mark.parametrize("seed", range(5))
def test_stepping_alternates_starts_and_ends_and_equals_a_whole_run(seed):
    rng = np.random.default_rng(seed)
    run = rng.dirichlet([0.2] * 3, 200).repeat(rng.integers(1, 6, 200), axis=0)
    run[rng.integers(len(run), size=3)] = np.nan
    decoder = Decoder(parameters(), 2)
    changes = [(step, change) for step, row in enumerate(run) for change in decoder.step(row)]
    assert [change.started for _, change in changes] == [index % 2 == 0 for index in range(len(changes))]
    assert [[c.label, step] for step, c in changes[::2]] == decode(parameters(), run)[:, [0, 2]].tolist()
    assert np.isfinite(decoder.scores).all()
