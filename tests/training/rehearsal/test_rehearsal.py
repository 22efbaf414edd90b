import numpy as np
import pytest

from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.rehearsal.everyday import everyday_motion
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import movements_of, native_poses, standing
from streamsig.training.rehearsal.similarity import Similarity
from streamsig.training.rehearsal.variation import mirrored, retimed
from streamsig.training.targets import AFTERMATH, UNSURE
from streamsig.training.task import RunOptions
from tests.streams import takes


@pytest.fixture(scope="module")
def task():
    return prepare(takes(["wave", "punch"], 2), Config().changed(rehearsal={"effort": 0.1}), RunOptions())


def test_takes_alone_give_every_label_and_a_background(task):
    episodes = rehearse(task, mirror=False).episodes
    assert set(np.concatenate([episode.targets for episode in episodes])) - {UNSURE} == {0, 1, 2}
    for episode in episodes:
        assert np.isfinite(episode.poses).all()
        for step, (target, phase) in enumerate(zip(episode.targets, episode.phases, strict=True)):
            during = [span.label for span in episode.spans if span.start <= step / 15 <= span.end]
            assert target in (-1, 2) or during == ([] if phase == AFTERMATH else [task.labels[target]])


@pytest.mark.parametrize("seed", range(3))
def test_restyling_keeps_the_length_of_every_bone(task, seed):
    poses, bones = native_poses(task.body, task.clips[0]), task.body.bones
    restyled = Limbs(task.body).restyled(poses, np.random.default_rng(seed), 0.5)
    before, after = (np.linalg.norm(p[:, bones[:, 0]] - p[:, bones[:, 1]], axis=2) for p in (poses, restyled))
    np.testing.assert_allclose(after, before, atol=1e-5)
    assert abs(restyled - poses).max() > 0.1


def test_only_a_take_of_several_cycles_has_a_cycle(task):
    for movement in movements_of(task, np.random.default_rng(0)):
        if task.labels[movement.label] == "wave":
            assert 0.55 < np.diff(movement.cycle)[0] / 15 < 1
        else:
            assert movement.cycle is None


@pytest.mark.parametrize("seed", range(3))
def test_everyday_motion_moves_every_limb_on_the_person_s_own_bones(task, seed):
    body = task.body
    motion = everyday_motion(Limbs(body), standing(body), 60, np.random.default_rng(seed))
    lengths = np.linalg.norm(motion[:, :, body.bones[:, 0]] - motion[:, :, body.bones[:, 1]], axis=3)
    assert abs(lengths - body.lengths).max() < 0.2
    travelled = np.ptp(motion, axis=1).max(axis=(0, 2))
    assert all(travelled[body.layout.index(joint)] > 0.5 for joint in ("left_wrist", "right_ankle"))
    assert travelled[body.layout.index("head")] > 0.15
    assert np.linalg.norm(motion[:, :, -1], axis=2).mean(axis=1).max() > 1  # someone walks


def test_a_take_at_another_pace_is_similar_to_it_and_its_mirror_image_is_not(task):
    rng = np.random.default_rng(0)
    movements = movements_of(task, rng)
    similarity, rest = Similarity(task.body, movements, standing(task.body)), [standing(task.body)] * 15
    punch = next(movement.poses for movement in movements if task.labels[movement.label] == "punch")
    for poses, similar in [(retimed(punch, rng, 0.15, 15), True), (mirrored(task.body, punch), False)]:
        padded = np.concatenate([rest, poses, rest])
        assert similarity.steps_like(padded, np.ones(len(padded), bool)).any() == similar
