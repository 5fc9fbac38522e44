"""What either way of solving least squares hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.models.linear.design import Design


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Vector
    factor: Matrix  # F, where F F' is the inverse of X'X
    regression_sum: float
    residual_sum: float
    # For some rows of a design with the same terms: X F, whose columns are orthonormal over the
    # training rows, and the predictions. Neither suffers the cancellation that X b can.
    project: Callable[[Design, slice], tuple[Matrix, Vector]]
    is_twofold: bool  # whether it took 30-digit arithmetic


def row_lengths(matrix: Matrix) -> Vector:
    """Safe from overflow, as a plain sum of squares is not."""
    largest = np.abs(matrix).max(axis=1, keepdims=True)
    return largest[:, 0] * np.linalg.norm(matrix / largest, axis=1)


def triangle_of(pieces: Iterable[Matrix], width: int) -> Matrix:
    """R of the QR factorisation of a tall matrix, from transposed blocks of its rows."""
    triangle: Matrix = np.zeros((width, width))
    for piece in pieces:
        triangle = np.asarray(np.linalg.qr(np.hstack([piece, triangle.T]).T, "r"))
    return triangle


def inverse_root(gram: Matrix) -> Matrix:
    """The upper triangle W with W' gram W = I."""
    return np.linalg.inv(np.linalg.cholesky(gram).T)
