"""The few leading eigenvectors of a small Gram matrix. LAPACK spends most of its time on the others."""

import numpy as np
from numba import njit

kernel = njit(
    cache=True,
    nogil=True,
    error_model="numpy",
    fastmath={"reassoc", "contract", "nsz"},
)

NEGLIGIBLE = 1e-11
"""An eigenvalue below this share of the trace is rounding error."""
_BISECTIONS = 22
_INVERSE_ITERATIONS = 3
_LANES = 8


@kernel
def leading_eigenvectors(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, (rank,), and their vectors, (rank, n), with rank at most `count`.

    Negligible ones are left out. `gram` is positive semi-definite, and is overwritten.
    """
    size, trace = len(gram), 0.0
    for row in range(size):
        trace += gram[row, row]
    if not 1e-200 < trace < np.inf:
        return np.empty(0), np.empty((0, size))
    diagonal, beside = _tridiagonalise(gram, 1 / trace)
    shifts = _bisect(diagonal, beside, min(count, size))
    values, vectors = np.empty(len(shifts)), _inverse_iteration(diagonal, beside, shifts)
    for index in range(len(shifts)):
        rayleigh = diagonal[0] * vectors[index, 0] ** 2
        for i in range(1, size):
            entry = vectors[index, i]
            rayleigh += entry * (diagonal[i] * entry + 2 * beside[i] * vectors[index, i - 1])
        values[index] = rayleigh * trace
    for row in range(2, size):
        for index in range(len(shifts)):
            _reflect(vectors, index, gram, row)
    return values, vectors


@kernel
def _reflect(vectors: np.ndarray, index: int, mirrors: np.ndarray, row: int) -> None:
    """Take from a vector its part along the first `row` entries of that row of `mirrors`."""
    along = 0.0
    for i in range(row):
        along += vectors[index, i] * mirrors[row, i]
    for i in range(row):
        vectors[index, i] -= along * mirrors[row, i]


@kernel
def _tridiagonalise(matrix: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Householder's reduction, times `scale`. Each row is left holding its mirror, of length sqrt(2).

    `beside[i]` couples entries i - 1 and i.
    """
    size = len(matrix)
    diagonal, beside, mirror, image = np.empty(size), np.zeros(size), np.empty(size), np.empty(size)
    for row in range(size - 1, 1, -1):
        squares = 0.0
        for i in range(row):
            squares += matrix[row, i] ** 2
        last = matrix[row, row - 1]
        length = np.sqrt(squares) if last < 0 else -np.sqrt(squares)
        beside[row] = length * scale
        matrix[row, row - 1] -= length
        unit = 1 / np.sqrt(squares - last * length) if squares * scale**2 > 1e-60 else 0.0
        for i in range(row):
            matrix[row, i] = mirror[i] = matrix[row, i] * unit
        half = 0.0
        for i in range(row):
            total = 0.0
            for j in range(row):
                total += matrix[i, j] * mirror[j]
            image[i] = total
            half += total * mirror[i] / 2
        for i in range(row):
            image[i] -= half * mirror[i]
        for i in range(row):
            a, b = mirror[i], image[i]
            for j in range(row):
                matrix[i, j] -= a * image[j] + b * mirror[j]
    for row in range(size):
        diagonal[row] = matrix[row, row] * scale
    if size > 1:
        beside[1] = matrix[1, 0] * scale
    return diagonal, beside


@kernel
def _bisect(diagonal: np.ndarray, beside: np.ndarray, count: int) -> np.ndarray:
    """The largest eigenvalues to six digits, by Sturm counts on a log scale, several at a time."""
    lanes = -(-count // _LANES) * _LANES
    guess, pivot, above = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    stride = np.sqrt(NEGLIGIBLE / 4)
    guess[:] = 2 * stride
    for _ in range(_BISECTIONS):
        stride = np.sqrt(stride)
        for lane in range(lanes):
            pivot[lane], above[lane] = 1.0, 0.0
        for i in range(len(diagonal)):
            entry, coupling = diagonal[i], beside[i] ** 2 + 1e-200
            for lane in range(lanes):
                pivot[lane] = entry - guess[lane] - coupling / pivot[lane]
                above[lane] += 1.0 if pivot[lane] >= 0 else 0.0
        for lane in range(lanes):
            guess[lane] *= 1 / stride if above[lane] > lane else stride
    rank = 0
    while rank < count and guess[rank] > NEGLIGIBLE:
        rank += 1
    return guess[:rank]


@kernel
def _inverse_iteration(diagonal: np.ndarray, beside: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Orthonormal eigenvectors of the tridiagonal matrix, also where eigenvalues repeat."""
    size = len(diagonal)
    vectors, inverse, ratio = np.empty((len(shifts), size)), np.empty(size), np.zeros(size)
    for index in range(len(shifts)):
        shift = shifts[index]
        for i in range(size):
            if i:
                ratio[i] = beside[i] * inverse[i - 1]
            pivot = diagonal[i] - shift - ratio[i] * beside[i]
            inverse[i] = 1 / (pivot if abs(pivot) > 1e-10 * shift else 1e-10 * shift)
            # Any start will do that has no pattern in common with the matrix or with the other starts.
            vectors[index, i] = ((i + 1 + index * size) ** 2 * 2654435761 & 0xFFFF) - 32767.5
        for _ in range(_INVERSE_ITERATIONS):
            carry = 0.0
            for i in range(size):
                vectors[index, i] = carry = vectors[index, i] - ratio[i] * carry
            carry = 0.0
            for i in range(size - 1, -1, -1):
                vectors[index, i] = entry = vectors[index, i] * inverse[i] - carry
                carry = ratio[i] * entry
            orthonormalise(vectors, index)
    return vectors


@kernel
def orthonormalise(rows: np.ndarray, index: int) -> None:
    """One step of Gram-Schmidt: make a row a unit vector at right angles to those before it."""
    for earlier in range(index + 1):
        along = 0.0
        for i in range(rows.shape[1]):
            along += rows[index, i] * rows[earlier, i]
        share = along if earlier < index else 0.0
        scale = 1.0 if earlier < index else 1 / np.sqrt(along)
        for i in range(rows.shape[1]):
            rows[index, i] = scale * rows[index, i] - share * rows[earlier, i]
