"""Means, spreads and correlations, from one pass over the rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.progress import Progress, unwatched

BLOCK_CELLS = 1 << 17  # a block stays in the processor's cache
ONE_THREAD = 200_000  # multiplications that OpenBLAS does without a second thread


def blocks(
    count: int, width: int, progress: Progress = unwatched, at_least: int = 512
) -> Iterator[slice]:
    """Splits `count` rows of `width` numbers into nearly equal blocks."""
    pieces = -(-count // max(BLOCK_CELLS // width, at_least))
    for piece in range(pieces):
        progress(piece / pieces)
        yield slice(count * piece // pieces, count * (piece + 1) // pieces)


@dataclass(frozen=True, eq=False)
class Moments:
    """The first two moments of the terms other than the intercept, and then of the target."""

    count: int
    means: Vector
    spreads: Vector  # population standard deviations; exactly 0 for a constant
    correlation: Matrix  # a constant is correlated with nothing else

    def of(self, columns: Sequence[int]) -> "Moments":
        chosen = np.array(columns)
        correlation = self.correlation[np.ix_(chosen, chosen)]
        return Moments(self.count, self.means[chosen], self.spreads[chosen], correlation)

    def about(self, centred: bool) -> tuple[Vector, Vector, Matrix]:
        """Centres, root-mean-square sizes and cosines: about the means, or else about zero."""
        if centred:
            return self.means, self.spreads, self.correlation
        sizes = np.hypot(self.means, self.spreads)
        means, spreads = np.array([self.means, self.spreads]) / np.where(sizes, sizes, 1)
        cosines = self.correlation * np.outer(spreads, spreads) + np.outer(means, means)
        return np.zeros_like(sizes), sizes, cosines


def measure(
    count: int, columns: Callable[[slice, Vector], Matrix], width: int, progress: Progress
) -> Moments:
    """`columns(rows, shift)` gives one row for each column, less its shift."""
    # Shifting by a rough mean keeps a large offset from swamping the spread.
    sample = columns(slice(0, count, count // 256 + 1), np.zeros(width))
    shift = np.clip(sample.mean(axis=1), sample.min(axis=1), sample.max(axis=1))
    sums, products = np.zeros(width), np.zeros((width, width))
    for rows in blocks(count, width, progress):
        block = columns(rows, shift)
        sums += block.sum(axis=1)
        products += _inner_products(block)
    offsets = sums / count
    covariance = products / count - np.outer(offsets, offsets)
    spreads = np.sqrt(np.maximum(covariance.diagonal(), 0))
    divisors = np.where(spreads, spreads, 1)
    correlation = np.clip(covariance / np.outer(divisors, divisors), -1, 1)
    np.fill_diagonal(correlation, 1)
    return Moments(count, shift + offsets, spreads, correlation)


def _inner_products(block: Matrix) -> Matrix:
    """block @ block.T. Narrow blocks go in strips that are too small for BLAS to share out.

    Its threads gain little on them, and wait long for each other when a core is busy.
    """
    width, count = block.shape
    length = ONE_THREAD // width**2
    if length < 64:
        return block @ block.T
    whole = count - count % length
    strips = block[:, :whole].reshape(width, whole // length, length).swapaxes(0, 1)
    return (strips @ strips.mT).sum(axis=0) + block[:, whole:] @ block[:, whole:].T
