"""Learning a few subspaces that code many, after Harandi and others' extrinsic method."""

import numpy as np

from streamsig.glds.coding import sparse_codes
from streamsig.glds.grassmann import projection_kernel


def representatives(gram: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` indices, each chosen to bring all samples closest to their nearest chosen one."""
    chosen: list[int] = []
    nearest = np.zeros(len(gram), gram.dtype)
    for _ in range(min(count, len(gram))):
        cover = np.maximum(gram, nearest).sum(axis=1)
        cover[chosen] = -1
        chosen.append(int(cover.argmax()))
        nearest = np.maximum(nearest, gram[chosen[-1]])
    return np.array(chosen, int)


def learn_atoms(bases: np.ndarray, count: int, penalty: float = 0.05, rounds: int = 5) -> np.ndarray:
    """At most `count` atoms for bases, (n, order, length). Fewer bases than that are their own atoms.

    Coding all bases alternates with moving each atom, and neither raises the coding cost. `penalty` is for
    projection matrices scaled to length 1. Memory grows as n^2, so sample a few thousand.
    """
    if len(bases) <= count:
        return bases
    order = bases.shape[1]
    atoms = bases[representatives(projection_kernel(bases, bases), count)]
    for _ in range(rounds):
        codes = sparse_codes(
            projection_kernel(atoms, atoms), projection_kernel(bases, atoms), penalty * order
        )
        for index, weights in enumerate(codes.T):
            users, overlap = np.flatnonzero(weights), weights @ codes
            overlap[index] = 0
            others = np.flatnonzero(overlap)
            if len(users):
                atoms[index] = improved(
                    atoms[index],
                    np.concatenate([bases[users], atoms[others]]),
                    np.concatenate([weights[users], -overlap[others]]),
                )
    return atoms


def improved(atom: np.ndarray, bases: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A step towards the best atom, which is the leading eigenvectors of S = sum weights[i] X[i]'X[i].

    S is too large to form, so they are sought in the span of the atom and its image under S.
    """
    rows = bases.reshape(-1, atom.shape[1])
    row_weights = np.repeat(weights, len(atom)).astype(rows.dtype)
    image = (atom @ rows.T * row_weights) @ rows
    space = np.linalg.qr(np.concatenate([atom, image]).T)[0].T
    inside = space @ rows.T
    leading = np.linalg.eigh(inside * row_weights @ inside.T)[1][:, ::-1][:, : len(atom)]
    result = np.zeros_like(atom)  # a subspace cannot have more dimensions than its space
    result[: leading.shape[1]] = leading.T @ space
    return result
