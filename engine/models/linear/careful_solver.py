"""Least squares for any data, however nearly dependent its terms are.

A QR factorisation in ordinary precision finds the redundant terms, and a change of variables that
makes the others nearly orthonormal. That change is applied in 30-digit arithmetic, after which
the normal equations are harmless.
"""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress, part
from engine.models.linear.basis import Basis
from engine.models.linear.design import Design
from engine.models.linear.solution import Solution, inverse_root, row_lengths, triangle_of
from engine.models.linear.twofold import Pair, add, exactly, gram, matmul
from engine.models.moments import blocks

QR_ERROR = 2e-15  # relative to a column's length
TWOFOLD_ERROR = 1e-29


# Terms that earlier ones add up to: for each one's place, the weight of every term.
Relations = dict[int, Vector]


def solve_carefully(design: Design, progress: Progress) -> Solution | Relations:
    basis = Basis(design, part(progress, 0, 0.05))
    pieces = blocks(len(design), basis.width, part(progress, 0.05, 0.25), 2 * basis.width)
    triangle = triangle_of((basis.rough(design, rows) for rows in pieces), basis.width)
    # QR's own error grows with the rows, so it can prove terms independent but not redundant.
    caution = len(design) ** 0.5
    change, relations = _orthonormalise(triangle, basis, caution, part(progress, 0.25, 0.3))
    if relations:
        triangle = _sharpened(triangle, design, basis, part(progress, 0.3, 0.45))
        change, relations = _orthonormalise(triangle, basis, 1, part(progress, 0.45, 0.5))
    return relations or _solve(design, basis, change, part(progress, 0.5, 1))


def _solve(design: Design, basis: Basis, change: Matrix, progress: Progress) -> Solution:
    # The changed columns end with the residuals of a first, rough, solution. The target follows.
    target_too = np.column_stack([change, np.arange(basis.width) == basis.width - 1])
    sums = _products(target_too, design, basis, progress)
    products = sums[0][:-1, :-1], sums[1][:-1, :-1]
    root = inverse_root(products[0][:-1, :-1])
    weights, residual_sum = _least_combination(products, root)
    # The rough solution is added apart, since a product is accurate only beside its largest part.
    correction = matmul(exactly(change[:, :-1]), (weights[0][:-1], weights[1][:-1]))
    in_basis = add(exactly(change[:, -1:]), correction)
    in_terms = matmul(basis.to_terms, in_basis)[0][:, 0]
    to_terms = basis.to_terms[0][:-1, :-1], basis.to_terms[1][:-1, :-1]
    factor = matmul(to_terms, exactly(change[:-1, :-1]))[0] @ root

    target = basis.steps[-1]
    coefficients = -in_terms[:-1] / target.scale
    # What is smaller than the error of the arithmetic is zero, as in an exact fit.
    size = np.abs(in_basis[0]).sum() + abs(target.centre) * target.scale
    floor = TWOFOLD_ERROR * np.sqrt(len(design)) * size
    coefficients[np.abs(coefficients) <= floor / target.scale * row_lengths(factor)] = 0
    residual_sum = residual_sum / target.scale**2 if residual_sum > floor**2 else 0.0

    readout = exactly(np.vstack([change.T[:-1, :-1], -in_basis[0][:-1, 0]]))
    readout[1][-1] = -in_basis[1][:-1, 0]

    def project(other: Design, rows: slice) -> tuple[Matrix, Vector]:
        block = matmul(readout, basis.precise(other, rows, target=False))[0]
        return block[:-1].T @ root, block[-1] / target.scale + target.centre

    explained = sums[0][-1, :-2] @ root
    regression_sum = float(np.sum((explained[int(design.intercept) :] / target.scale) ** 2))
    return Solution(coefficients, factor, regression_sum, residual_sum, project, True)


def _products(change: Matrix, design: Design, basis: Basis, progress: Progress) -> Pair:
    """The inner products of these combinations of the basis's columns, to 30 digits."""
    transposed, sums = exactly(change.T), exactly(np.zeros((change.shape[1],) * 2))
    for rows in blocks(len(design), basis.width, progress):
        sums = add(sums, gram(matmul(transposed, basis.precise(design, rows))))
    return sums


def _lengths(triangle: Matrix) -> Vector:
    """Of the basis's columns, whose largest value is at least a half unless they are all zero."""
    return np.maximum(np.linalg.norm(triangle, axis=0), 0.5)


def _sharpened(triangle: Matrix, design: Design, basis: Basis, progress: Progress) -> Matrix:
    """The triangle with an error that does not depend on the number of rows.

    Two small ridges, far too small to hide a relation, keep each factor invertible.
    """
    ridged = triangle_of([triangle.T, np.diag(1e-10 * _lengths(triangle))], basis.width)
    products = _products(np.linalg.inv(ridged), design, basis, progress)[0]
    return np.linalg.cholesky(products + 1e-13 * np.eye(basis.width)).T @ ridged


def _orthonormalise(
    triangle: Matrix, basis: Basis, caution: float, progress: Progress
) -> tuple[Matrix, Relations]:
    """Takes from each column what the earlier ones explain, and finds those left with nothing."""
    triangle, width = triangle.copy(), basis.width
    arithmetic = caution * QR_ERROR * _lengths(triangle)
    noise = basis.noise + arithmetic
    change = np.zeros((width, width), order="F")
    relations, kept = {}, 0
    for place in range(width):
        progress(place / width)
        combination = np.zeros(width)
        combination[:place] = -change[:place, :kept] @ triangle[:kept, place]
        combination[place] = 1
        rest = triangle[kept : place + 1, place:]
        length = np.linalg.norm(rest[:, 0])
        if place == width - 1:
            change[:, -1] = combination
        elif length <= np.abs(combination) @ noise:
            error = length + np.abs(combination) @ arithmetic
            relations[place] = _relation(basis, combination, error * change[:, :kept], place)
        else:
            if relations:  # a Householder reflection closes the gap that they left
                normal = rest[:, 0].copy()
                normal[0] += np.copysign(length, normal[0])
                rest -= np.outer(normal, 2 / (normal @ normal) * (normal @ rest))
            change[:, kept] = combination / rest[0, 0]
            kept += 1
    return change, relations


def _relation(basis: Basis, combination: Vector, doubt: Matrix, place: int) -> Vector:
    """A combination of columns that vanishes, solved for its last term; less doubtful weights."""
    to_terms = basis.to_terms[0]
    lengths = np.linalg.norm(doubt, axis=1)
    weights = to_terms @ np.where(np.abs(combination) > lengths, combination, 0)
    weights[np.abs(weights) <= np.abs(to_terms) @ (lengths + QR_ERROR * np.abs(combination))] = 0
    weights[place] = 0
    return -weights[:-1] / to_terms[place, place]


def _least_combination(products: Pair, root: Matrix) -> tuple[Pair, float]:
    """The weights w, the last being 1, that minimise w' products w; and that minimum."""
    weights = exactly(np.zeros((len(root) + 1, 1)))
    weights[0][-1] = 1
    slope = products[0][:, -1:], products[1][:, -1:]
    for _ in range(2):
        step = np.vstack([-root @ (root.T @ slope[0][:-1]), [[0]]])
        weights = add(weights, exactly(step))
        slope = matmul(products, weights)
    return weights, float(weights[0][:, 0] @ slope[0][:, 0])
