"""Finding what `--track` asks for in pictures."""

import numpy as np

from streamsig.capture.vision.bodies import BodyFinder
from streamsig.capture.vision.hands import FingerFinder, HandFinder
from streamsig.capture.vision.model_files import Models


class Landmarker:
    """Runs the models that it is given on the pictures of one video or camera, in their order."""

    def __init__(self, models: Models, people: int = 1) -> None:
        self._finder: BodyFinder | HandFinder
        if models.pose:
            self._finder = BodyFinder(models.pose, people)
        elif models.hand:
            self._finder = HandFinder(models.hand)
        self._fingers = FingerFinder(models.hand) if models.pose and models.hand else None

    def detect(self, image: np.ndarray, time: float) -> np.ndarray:
        """The landmarks, (people, joints, `VALUES`), in a BGR picture. The order of people means nothing."""
        landmarks = self._finder.detect(image, time)
        return self._fingers.detect(image, time, landmarks) if self._fingers else landmarks

    def close(self) -> None:
        self._finder.close()
        if self._fingers:
            self._fingers.close()
