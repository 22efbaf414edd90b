"""The few leading eigenvectors of small Gram matrices. LAPACK spends most of its time on the others."""

import numpy as np

from streamsig.kernels import compact, kernel, subroutine

REORDER = {"reassoc", "contract", "nsz"}
"""The fast-math flags that let sums be vectorised and leave NaN and infinity their meaning."""
NEGLIGIBLE = 1e-11
"""An eigenvalue below this share of the trace is rounding error."""
_BISECTIONS = 22
_INVERSE_ITERATIONS = 3
_TINY = 1e-60
"""A shorter row needs no reflection."""
_DIAGONAL, _BESIDE, _FIRST, _SECOND = range(4)
"""The rows of a `band`: a tridiagonal matrix, whose `_BESIDE[i]` couples i - 1 and i, and room for work."""


def leading_eigenvectors(grams: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, (n, count), and their vectors, (n, count, size), of (n, size, size) matrices.

    Negligible ones are zeros. The matrices are positive semi-definite, and are overwritten.
    """
    matrices, size, _ = grams.shape
    bands = np.zeros((matrices, 4, size))
    values, vectors = np.zeros((matrices, count)), np.zeros((matrices, count, size))
    _tridiagonalise(grams, bands)
    _inverse_iteration(grams, bands, values, vectors)
    return values, vectors


@kernel(REORDER)
def _tridiagonalise(grams: np.ndarray, bands: np.ndarray) -> None:
    """Householder's reduction. Each row is left holding the normal of its reflection."""
    for index in range(len(grams)):
        matrix, band = grams[index], bands[index]
        for row in range(len(matrix) - 1, -1, -1):
            band[_DIAGONAL, row], squares = matrix[row, row], 0.0
            for i in range(row):
                squares += matrix[row, i] * matrix[row, i]
            last = matrix[row, row - 1]
            band[_BESIDE, row] = length = -np.copysign(np.sqrt(squares), last)
            if not abs(length) > _TINY:
                continue
            matrix[row, row - 1] -= length
            gain, half = 1 / (squares - last * length), 0.0
            for i in range(row):
                total = 0.0
                for j in range(row):
                    total += matrix[i, j] * matrix[row, j]
                band[_FIRST, i] = total * gain
                half += total * gain * matrix[row, i] * gain / 2
            for i in range(row):
                a = matrix[row, i]
                b = band[_FIRST, i] - 2 * half * a
                for j in range(row):
                    matrix[i, j] -= a * band[_FIRST, j] + b * matrix[row, j]


@kernel(REORDER)
def _inverse_iteration(
    normals: np.ndarray, bands: np.ndarray, values: np.ndarray, vectors: np.ndarray
) -> None:
    """Orthonormal eigenvectors of the tridiagonal matrices, also where eigenvalues repeat, reflected back."""
    compact()
    size = bands.shape[2]
    for index in range(len(bands)):
        band, found, rank = bands[index], vectors[index], _bisect(bands[index], values[index])
        for state in range(rank):
            shift, inverse = values[index, state], 0.0
            for i in range(size):  # LDL' of the shifted matrix
                band[_SECOND, i] = ratio = band[_BESIDE, i] * inverse
                pivot = band[_DIAGONAL, i] - shift - ratio * band[_BESIDE, i]
                band[_FIRST, i] = inverse = 1 / (pivot if abs(pivot) > 1e-10 * shift else 1e-10 * shift)
                # Any start will do that has no pattern in common with the matrix or with the other starts.
                place = i + 1 + state * size
                found[state, i] = (place * place * 2654435761 & 0xFFFF) - 32767.5
            for _ in range(_INVERSE_ITERATIONS):
                carry = 0.0
                for i in range(size):
                    found[state, i] = carry = found[state, i] - band[_SECOND, i] * carry
                carry = 0.0
                for i in range(size - 1, -1, -1):
                    found[state, i] = entry = found[state, i] * band[_FIRST, i] - carry
                    carry = band[_SECOND, i] * entry
                orthonormalise(found, state)
            rayleigh = before = 0.0
            for i in range(size):
                entry = found[state, i]
                rayleigh += entry * (band[_DIAGONAL, i] * entry + 2 * band[_BESIDE, i] * before)
                before = entry
            values[index, state] = rayleigh
        for row in range(1, size):
            for state in range(rank if abs(band[_BESIDE, row]) > _TINY else 0):
                _subtract_part(found, state, normals[index], row, row, 2.0)


@subroutine(REORDER)
def _bisect(band: np.ndarray, values: np.ndarray) -> int:
    """The largest eigenvalues to six digits, by Sturm counts on a log scale. Returns how many there are."""
    compact()
    size, trace, stride = band.shape[1], 0.0, np.sqrt(NEGLIGIBLE / 4)
    for i in range(size):
        trace += band[_DIAGONAL, i]
    count = (len(values) if len(values) < size else size) if 1e-40 < trace < 1e100 else 0
    for state in range(count):
        values[state] = 2 * stride * trace
    for _ in range(_BISECTIONS):
        stride = np.sqrt(stride)
        for i in range(size):
            entry, coupling = band[_DIAGONAL, i], band[_BESIDE, i] * band[_BESIDE, i] + 1e-290
            for state in range(count):  # innermost, so that their divisions overlap
                pivot = entry - values[state] - (coupling / band[_FIRST, state] if i else 0.0)
                band[_FIRST, state] = pivot
                band[_SECOND, state] = (band[_SECOND, state] if i else 0.0) + (pivot >= 0)
        for state in range(count):
            values[state] *= 1 / stride if band[_SECOND, state] > state else stride
    while count and values[count - 1] <= NEGLIGIBLE * trace:
        count -= 1
        values[count] = 0
    return count


@subroutine(REORDER)
def _subtract_part(
    rows: np.ndarray, row: int, others: np.ndarray, other: int, size: int, times: float
) -> None:
    """Take from a row so many `times` its projection on another, within the first `size` entries."""
    along, squares = 0.0, 0.0
    for i in range(size):
        along += rows[row, i] * others[other, i]
        squares += others[other, i] * others[other, i]
    share = times * along / squares
    for i in range(size):
        rows[row, i] -= share * others[other, i]


@subroutine(REORDER)
def orthonormalise(rows: np.ndarray, row: int) -> None:
    """One step of Gram-Schmidt: make a row a unit vector at right angles to those before it."""
    compact()
    size, squares = rows.shape[1], 0.0
    for earlier in range(row):
        _subtract_part(rows, row, rows, earlier, size, 1.0)
    for i in range(size):
        squares += rows[row, i] * rows[row, i]
    scale = 1 / np.sqrt(squares)
    for i in range(size):
        rows[row, i] *= scale
