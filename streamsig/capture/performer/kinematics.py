"""The geometry that limbs and thumbs share."""

import numpy as np

Vector = tuple[float, float, float]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def two_bones(
    root: np.ndarray, reach: np.ndarray, hint: np.ndarray, upper: float, lower: float
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of two bones that go as far along `reach` as they can and bend to `hint`."""
    length = np.linalg.norm(reach, axis=1, keepdims=True)
    along = reach / length
    length = length.clip(0.1, 0.997 * (upper + lower))
    aside = unit(hint - (hint * along).sum(axis=1, keepdims=True) * along)
    foot = (upper**2 - lower**2 + length**2) / (2 * length)  # of the triangle's height, by the law of cosines
    return root + foot * along + np.sqrt(upper**2 - foot**2) * aside, root + length * along
