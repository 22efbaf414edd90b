import numpy as np

from streamsig.capture.vision.stillness import StillnessGate
from tests.videos import cv2, pictures_of


def passed(pictures, **settings):
    gate = StillnessGate()
    return np.array([gate.passes(it, number / 30, **settings) for number, it in enumerate(pictures)])


def noisy(pictures):
    noises = np.random.default_rng(0).normal(0, 4, (7, *pictures[0].shape)).round().astype(np.int16)
    return [(it + noises[number % 7]).clip(0, 255).astype(np.uint8) for number, it in enumerate(pictures)]


def test_a_sensors_noise_is_no_change_but_a_small_finger_is():
    room = np.full((480, 640, 3), 120, np.uint8)
    finger = cv2.line(room.copy(), (300, 200), (300, 215), (150, 160, 190), 3)
    looks = passed(noisy([room] * 150 + [finger] * 20))
    assert looks[:15].all()
    assert 1 <= looks[20:150].sum() <= 3
    assert looks[150:165].all()


def test_a_slow_drift_adds_up():
    looks = passed([np.full((48, 64, 3), number // 4, np.uint8) for number in range(60)])
    assert not looks[20:28].any()
    assert looks[28]


def test_a_pause_is_kept_however_much_changes():
    flicker = [np.full((48, 64, 3), 200 * (number % 2), np.uint8) for number in range(30)]
    assert passed(flicker, min_pause=0.15).sum() == 6


def test_no_picture_of_a_real_gesture_is_held_back(data):
    for path in [
        *data.glob("videos/asl_webcam/*.mkv"),
        data / "hand_clips/clicks.mp4",
        *data.glob("videos/florence3d/*actor1*"),
    ]:
        pictures = pictures_of(path)
        assert passed([pictures[0]] * 40 + pictures[1:])[42:].all(), path
