"""Least squares for well-conditioned data: Cholesky on the correlations, refined once."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress
from engine.models.linear.design import Design
from engine.models.linear.solution import Solution, inverse_root, row_lengths
from engine.models.moments import blocks

EPSILON = 2.0**-53
MAX_AMPLIFICATION = 2000  # of rounding in the correlations; it leaves the variances 12 digits


def solve_quickly(design: Design, progress: Progress) -> Solution | None:
    """None where ordinary precision would not be enough."""
    count, intercept = len(design), design.intercept
    centres, sizes, cosines = design.moments.about(intercept)
    try:
        root = inverse_root(cosines[:-1, :-1])
    except np.linalg.LinAlgError:
        return None
    inverse = root @ root.T
    if not ((inverse**2).sum(axis=0) / inverse.diagonal()).max() <= MAX_AMPLIFICATION:
        return None
    slopes = inverse @ cosines[:-1, -1] * sizes[-1] / sizes[:-1]
    root /= sizes[:-1, None] * np.sqrt(count)

    weights, products, total, squares = np.append(-slopes, 1), np.zeros(len(sizes)), 0.0, 0.0
    for rows in blocks(count, len(sizes), progress):
        block = design.shifted(rows, centres)
        residuals = weights @ block
        products += block @ residuals
        total += residuals.sum()
        squares += residuals @ residuals
    correction, level = products[:-1] @ root, total / count if intercept else 0.0
    slopes += root @ correction
    residual_sum = float(squares - correction @ correction - count * level**2)

    coefficients, factor = slopes, root
    if intercept:
        coefficients = np.append(centres[-1] - centres[:-1] @ slopes + level, slopes)
        factor = np.zeros((design.size, design.size))
        factor[0, 0], factor[0, 1:], factor[1:, 1:] = count**-0.5, -centres[:-1] @ root, root
    if residual_sum <= 0 or not _is_accurate(design, coefficients, factor, residual_sum):
        return None

    def project(other: Design, rows: slice) -> tuple[Matrix, Vector]:
        block = other.matrix(rows) - centres[:-1]
        constant = np.full((len(block), int(intercept)), count**-0.5)
        return np.hstack([constant, block @ root]), block @ slopes + level + centres[-1]

    scaled = slopes * sizes[:-1]
    regression_sum = float(count * scaled @ cosines[:-1, :-1] @ scaled)
    return Solution(coefficients, factor, regression_sum, residual_sum, project, False)


def _is_accurate(design: Design, coefficients: Vector, factor: Matrix, residual_sum: float) -> bool:
    """Estimates the harm that rounding did. Large offsets and close fits make it worse."""
    count, moments = len(design), design.moments
    scatter = np.sqrt(residual_sum / count)
    magnitudes = np.hypot(moments.means, moments.spreads)
    offset = (magnitudes / moments.about(design.intercept)[1]).max()
    parts = np.append(coefficients[int(design.intercept) :], 1) * magnitudes
    noise = EPSILON * (np.linalg.norm(parts) + scatter * offset)  # in each residual
    lengths = row_lengths(factor)
    errors = noise * lengths
    if design.intercept:
        errors[0] += EPSILON * np.linalg.norm(parts[:-1] * moments.means[:-1] / magnitudes[:-1])
    allowed = np.maximum(1e-13 * np.abs(coefficients), 1e-10 * scatter * lengths)
    return bool((errors <= allowed).all() and noise <= 1e-13 * scatter * np.sqrt(count))
