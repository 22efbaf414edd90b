"""Labelled subspaces, and how well each label's share of them explains another."""

import msgspec
import numpy as np

from streamsig.arrays import require, require_array, require_indices
from streamsig.glds.coding import residuals, sparse_codes
from streamsig.glds.grassmann import chordal_distance, projection_kernel


class Dictionary(msgspec.Struct, frozen=True, eq=False):
    atoms: np.ndarray
    """(atoms, order, length) float32."""
    owners: np.ndarray
    """(atoms,): each one's class."""
    gram: np.ndarray
    """(atoms, atoms): their kernel, over the order. Stored, since it can take seconds to compute."""
    penalty: float | None
    """Of sparse coding. With None, a class is as good as its nearest atom."""

    def check(self, basis_shape: tuple[int, int], classes: int) -> None:
        require_array(self.atoms, "atoms", None, *basis_shape)
        require_indices(self.owners, "owners", classes, len(self.atoms))
        require_array(self.gram, "gram", len(self.atoms), len(self.atoms))
        require(len(self.atoms) > 0 and self.atoms.dtype == self.gram.dtype == np.float32, "atoms")
        require(self.penalty is None or 0 < self.penalty < 2, "penalty")

    def residuals(self, bases: np.ndarray, classes: int) -> np.ndarray:
        """(n, classes): 0 where a class explains a basis fully, and 1 where it explains none of it."""
        order = self.atoms.shape[1]
        if self.penalty is None:
            nearest = np.ones((classes, len(bases)))
            np.minimum.at(nearest, self.owners, chordal_distance(self.atoms, bases) ** 2 / (2 * order))
            return nearest.T
        similarities = projection_kernel(bases, self.atoms) / order
        codes = sparse_codes(self.gram, similarities, self.penalty)
        return residuals(self.gram, similarities, codes, self.owners, classes)

    def separation(self, classes: int) -> np.ndarray:
        """(classes,): how much more a class's atoms are like each other than like the rest, from 0 to 1."""
        own = self.owners == np.arange(classes)[:, None]
        similarity = own @ self.gram / np.maximum(own.sum(axis=1, keepdims=True), 1)
        inside, outside = (
            (similarity * of).sum(axis=1) / np.maximum(of.sum(axis=1), 1) for of in (own, ~own)
        )
        return np.maximum(inside - outside, 0)
