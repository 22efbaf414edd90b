"""Finding bodies in pictures."""

from pathlib import Path

import numpy as np

from streamsig.capture.vision.landmarks import BODY, VALUES
from streamsig.capture.vision.smoothing import Smoother
from streamsig.capture.vision.task import LandmarkTask


class BodyFinder:
    """Finds up to `people` in the pictures of one video or camera. It tracks them, so order matters."""

    def __init__(self, pose_model: Path, people: int = 1) -> None:
        self._task = LandmarkTask("pose", pose_model, num_poses=people)
        self._smoother = Smoother() if people > 1 else None

    def detect(self, image: np.ndarray, time: float) -> np.ndarray:
        """The landmarks, (people, 33, `VALUES`), in a BGR picture. The order of people means nothing."""
        result, (height, width) = self._task.detect(image, time), image.shape[:2]
        rows = [
            (seen.x * width, seen.y * height, seen.z * width, world.x, world.y, world.z, seen.visibility)
            for person in zip(result.pose_landmarks, result.pose_world_landmarks, strict=True)
            for seen, world in zip(*person, strict=True)
        ]
        landmarks = np.array(rows, np.float32).reshape(-1, len(BODY), VALUES)
        return self._smoother(landmarks, self._task.milliseconds / 1000) if self._smoother else landmarks

    def close(self) -> None:
        self._task.close()
