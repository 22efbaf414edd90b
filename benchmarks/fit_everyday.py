"""Fit the model of everyday motion to CMU's motion capture, and write it into the package."""

import warnings

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.recordings import KINECT, cmu
from streamsig.pose.recording import Recording
from streamsig.training.anatomy import turned
from streamsig.training.rehearsal.everyday import KEYS, KEYS_A_SECOND, MODEL, TRAVEL_UNIT

PARTS = {"arms": (64, 32), "body": (48, 24)}
"""The principal components and the Gaussians of each part."""
WINDOWS, HOP = 30_000, 3
CMU_FPS = 15


def channels(trial: Recording) -> dict[str, np.ndarray]:
    """For each part, (frames, vectors, 3) in the order that `everyday.py` reads them, facing front."""
    points = trial.points[:, 0].astype(float)

    def place(name: str) -> np.ndarray:
        return points[:, KINECT.index(name)]

    def direction(vector: np.ndarray) -> np.ndarray:
        return vector / np.linalg.norm(vector, axis=1, keepdims=True)

    def bones(*chain: str) -> list[np.ndarray]:
        return [
            direction(place(f"{side}_{chain[bone + 1]}") - place(f"{side}_{chain[bone]}"))
            for side in ("left", "right")
            for bone in range(2)
        ]

    shoulders, hips = ((place(f"left_{name}"), place(f"right_{name}")) for name in ("shoulder", "hip"))
    spine, across = (sum(shoulders) - sum(hips)) / 2, shoulders[1] - shoulders[0]
    side = across + hips[1] - hips[0]
    heading = np.unwrap(np.arctan2(side[:, 2], side[:, 0]))
    torso = np.median(np.linalg.norm(spine, axis=1))
    travel = np.gradient(sum(hips) / 2, axis=0) * CMU_FPS / torso / TRAVEL_UNIT
    turn = np.gradient(heading)[:, None] * (0, 1, 0) * CMU_FPS / TRAVEL_UNIT
    parts = {
        "arms": bones("shoulder", "elbow", "wrist"),
        "body": [*bones("hip", "knee", "ankle"), direction(spine), direction(across), travel, turn],
    }
    return {name: turned(np.stack(part, axis=1), -heading[:, None]) for name, part in parts.items()}


def windows() -> dict[str, np.ndarray]:
    """For each part, (windows, `KEYS`, vectors, 3), mirror images included."""
    keys, found = np.arange(KEYS) * round(CMU_FPS / KEYS_A_SECOND), {name: [] for name in PARTS}
    for trial in (image for original in cmu() for image in (original, original.mirrored())):
        rows = np.arange(0, len(trial.times) - keys[-1], HOP)[:, None] + keys
        if len(rows):
            for name, part in channels(trial).items():
                found[name].append(part[rows].astype(np.float32))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def odds(name: str, motion: np.ndarray) -> np.ndarray:
    """Arms that move or are raised are drawn more often; the fastest travel, as in running, less often."""
    if name == "arms":
        return (
            0.1 + motion.std(axis=1).mean(axis=(1, 2)) * 3 + (motion[..., 1].max(axis=(1, 2)) + 0.5).clip(0)
        )
    return 1 / (1 + (motion[:, :, -2:] ** 2).sum(axis=(2, 3)).mean(axis=1))


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # a few rounds are enough for samples
    rng, arrays = np.random.default_rng(0), {}
    for name, motion in windows().items():
        weights = odds(name, motion).astype(float)
        sample = motion[rng.choice(len(motion), WINDOWS, p=weights / weights.sum())].reshape(WINDOWS, -1)
        components, gaussians = PARTS[name]
        pca = PCA(components, random_state=0).fit(sample)
        mixture = GaussianMixture(gaussians, reg_covar=1e-3, max_iter=15, random_state=0)
        mixture.fit(pca.transform(sample).astype(float))
        arrays |= {
            f"{name}_mean": pca.mean_,
            f"{name}_components": pca.components_,
            f"{name}_weights": mixture.weights_,
            f"{name}_centres": mixture.means_,
            f"{name}_factors": np.linalg.cholesky(mixture.covariances_),
        }
        print(f"{name}: {pca.explained_variance_ratio_.sum():.0%} of the variance of {len(motion)} windows")
    np.savez_compressed(MODEL, **{name: array.astype(np.float16) for name, array in arrays.items()})
    print(f"Wrote {MODEL.name}: {MODEL.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
