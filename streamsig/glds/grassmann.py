"""Comparing subspaces. A basis is (order, length) with orthonormal rows; X'X is its projection matrix."""

import numpy as np

from streamsig.kernels import compact, kernel

_BLOCK = 1 << 22
"""How many inner products exist at a time."""


def projection_kernel(bases: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """<X'X, Y'Y> = |XY'|^2 for all pairs: (n, order, length) and (m, order, length) -> (n, m).

    It is the sum of the squared cosines of the principal angles, from 0 to `order`.

    >>> axes = np.eye(3)
    >>> projection_kernel(axes[None, :2], np.stack([axes[:2], axes[1:]]))
    array([[2., 1.]])
    """
    (count, order, length), (size, atom_order, _) = bases.shape, atoms.shape
    result = np.empty((count, size), np.promote_types(bases.dtype, atoms.dtype))
    directions = atoms.reshape(-1, length).T
    chunk = max(1, _BLOCK // max(1, order * size * atom_order))
    for first in range(0, count, chunk):
        part = bases[first : first + chunk]
        cosines = (part.reshape(-1, length) @ directions).reshape(len(part), order, size, atom_order)
        _sum_squares(cosines, result[first:])
    return result


@kernel()
def _sum_squares(cosines: np.ndarray, out: np.ndarray) -> None:
    compact()
    count, order, size, atom_order = cosines.shape
    for row in range(count):
        for atom in range(size):
            total = 0.0
            for i in range(order):
                for j in range(atom_order):
                    total += cosines[row, i, atom, j] * cosines[row, i, atom, j]
            out[row, atom] = total


def dimensions(bases: np.ndarray) -> np.ndarray:
    """(n,): the number of rows that are not zero, which is also the kernel of a basis with itself."""
    return np.einsum("nij,nij->n", bases, bases)


def chordal_distance(bases: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """|X'X - Y'Y| for all pairs, (n, m)."""
    squares = dimensions(bases)[:, None] + dimensions(atoms) - 2 * projection_kernel(bases, atoms)
    return np.sqrt(np.maximum(squares, 0))
