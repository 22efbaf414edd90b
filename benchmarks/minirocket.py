"""MiniRocket (Dempster, Schmidt and Webb, 2021), untuned, as sktime has it: what a user could pick instead.

`python -m benchmarks.minirocket MSR_FOLDER OUTPUT` is a whole training script, with nothing from streamsig.
"""

import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numba
import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.preprocessing import StandardScaler
from sktime.transformations.rocket import MiniRocketMultivariate

STEPS = 32


def series(clip: np.ndarray) -> np.ndarray:
    """(frames, joints, dims) -> (channels, STEPS): lost frames dropped, centred, scaled and stretched."""
    clip = np.nan_to_num(clip)
    clip = clip[clip.any(axis=(1, 2))]
    if not len(clip):
        return np.zeros((clip.shape[1] * clip.shape[2], STEPS), np.float32)
    clip = clip - clip.mean(axis=(0, 1))
    channels = (clip / clip.std()).reshape(len(clip), -1).T
    at = np.linspace(0, len(clip) - 1, STEPS)
    return np.array([np.interp(at, np.arange(len(clip)), channel) for channel in channels], np.float32)


class MiniRocket:
    """The authors' recipe: 10,000 kernels, standardised, and ridge regression."""

    def __init__(self, clips: Sequence[np.ndarray], labels: Sequence[str]) -> None:
        self.rocket = MiniRocketMultivariate(n_jobs=numba.get_num_threads(), random_state=0)
        self.scaler = StandardScaler()
        features = self.scaler.fit_transform(self.rocket.fit_transform(_panel(clips)).to_numpy())
        self.ridge = RidgeClassifierCV(alphas=np.logspace(-3, 3, 10)).fit(features, labels)

    def predict(self, clips: Sequence[np.ndarray]) -> np.ndarray:
        return self.ridge.predict(self.scaler.transform(self.rocket.transform(_panel(clips)).to_numpy()))

    def bare_prediction(self, clip: np.ndarray) -> Callable[[], object]:
        """One prediction at its fastest: the kernel and one product, without checks or resampling."""
        from sktime.transformations.rocket._minirocket_multi_numba import _transform_multi

        weights = (self.ridge.coef_ / self.scaler.scale_).astype(np.float32)
        offsets, window = self.ridge.intercept_ - weights @ self.scaler.mean_, _panel([clip])
        return lambda: (weights @ _transform_multi(window, self.rocket.parameters)[0] + offsets).argmax()


def _panel(clips: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([series(clip) for clip in clips])


def main(folder: Path, output: Path) -> None:
    files = sorted(folder.rglob("a*_skeleton3D.txt"))
    clips = [np.loadtxt(file)[:, :3].reshape(-1, 20, 3) for file in files]
    output.write_bytes(pickle.dumps(MiniRocket(clips, [file.name[:3] for file in files])))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
