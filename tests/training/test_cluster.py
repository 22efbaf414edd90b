"""Training on a real Dask cluster: worker processes on loopback."""

import os

import pytest

from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from tests.commands import run

distributed = pytest.importorskip("distributed")
SMALL = "[fused]\npairs = 16\natoms = 16\nstream_size = 32\nhidden = 32\n"


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    for label in ("wave", "clap"):
        (folder / label).mkdir()
        for seed in range(3):
            write_recording(folder / label / f"{seed}.csv", take(label, seed).frames())
    return folder


@pytest.fixture(scope="module")
def trained(takes, tmp_path_factory):
    """A function from the options of `train` to the bytes of the model."""

    def train(*options):
        folder = tmp_path_factory.mktemp("model")
        (folder / "small.toml").write_text(SMALL)
        outcome = run("train", takes, "-o", folder / "model.ssm", "--config", folder / "small.toml", *options)
        assert outcome.status == 0, outcome.err
        return (folder / "model.ssm").read_bytes()

    return train


@pytest.fixture(scope="module")
def local_model(trained):
    return trained()


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_model(client, trained, local_model):
    assert trained("--scheduler", client.scheduler.address) == local_model
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_same_model_comes_out_when_a_worker_is_killed(client, trained, local_model, tmp_path):
    last_words = tmp_path / "killed"

    class DieAtWork(distributed.WorkerPlugin):
        """The first worker to begin a second task dies at once, with all that it holds."""

        begun = 0

        def transition(self, key, start, finish, **details):
            self.begun += finish == "executing"
            if finish == "executing" and self.begun == 2:
                try:
                    last_words.touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.register_plugin(DieAtWork(), name="die")
    try:
        model = trained("--scheduler", client.scheduler.address)
    finally:
        client.unregister_worker_plugin("die")
    assert last_words.exists()
    assert model == local_model
