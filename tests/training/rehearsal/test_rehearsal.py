import numpy as np
import pytest

from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.takes import native_poses
from streamsig.training.task import RunOptions
from tests.streams import takes


@pytest.fixture(scope="module")
def task():
    return prepare(takes(["wave", "punch"], 2), Config().changed(rehearsal={"effort": 0.1}), RunOptions())


def test_takes_alone_give_every_label_and_a_background(task):
    episodes = rehearse(task, mirror=False)
    assert set(np.concatenate([episode.targets for episode in episodes])) == {-1, 0, 1, 2}
    for episode in episodes:
        assert np.isfinite(episode.poses).all()
        for time, target in zip(episode.times, episode.targets, strict=True):
            during = [span.label for span in episode.spans if span.start <= time <= span.end]
            assert target in (-1, 2) or during == [task.labels[target]]


@pytest.mark.parametrize("seed", range(3))
def test_restyling_keeps_the_length_of_every_bone(task, seed):
    poses, bones = native_poses(task.body, task.clips[0]), task.body.bones
    restyled = Limbs(task.body).restyled(poses, np.random.default_rng(seed), 0.5)
    before, after = (np.linalg.norm(p[:, bones[:, 0]] - p[:, bones[:, 1]], axis=2) for p in (poses, restyled))
    np.testing.assert_allclose(after, before, atol=1e-5)
    assert abs(restyled - poses).max() > 0.1
