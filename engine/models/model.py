"""What the rest of the app needs of a model, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.progress import Progress
from engine.core.table import Table
from engine.models.clock import Clock
from engine.models.dataset import Dataset
from engine.models.predictions import Predictions
from engine.optimize.objective import Objective

DRAWN = 2000  # rows in a picture that moves


@dataclass(frozen=True)
class Points:
    """Some rows of the table, to draw."""

    rows: Indices  # in the file
    target: str
    y: Vector
    inputs: dict[str, Vector] = field(default_factory=dict)  # when all can lie along axes

    @property
    def input(self) -> str:
        """The name of the input, when there is just one."""
        return next(iter(self.inputs)) if len(self.inputs) == 1 else ""

    @property
    def x(self) -> Vector | None:
        return self.inputs.get(self.input)


class Model(ABC):
    """A model of one column of a Dataset, together with its least-squares answer.

    A `point` is a value for each of `names`, in the user's units: the reference, or a step of
    descent. Nothing here depends on how descent is run, so a model outlasts a change of scaling.
    """

    dataset: Dataset
    names: tuple[str, ...]
    start: Vector  # where descent begins, unless the user says
    reference: Vector  # the least-squares point
    mse: float  # and its mean squared error
    is_exact: bool  # that error is only rounding
    has_one_minimum = False
    scales_at_start = False  # so that a run from elsewhere needs a loss of its own
    has_intercept = False  # as its first unknown
    points: Points
    held_out_points: Points | None = None
    inputs: list[str]  # the columns that a prediction needs
    clocks: dict[str, Clock]  # for those that hold dates or times
    # The mean squared error of a point, or of rows of points, on rows that training never saw.
    held_out_mse: Callable[[Vector], Vector] | None = None

    @abstractmethod
    def loss(self, scaling: bool, half: bool, start: Sequence[float] = ()) -> Objective:
        """The mean squared error on the training rows, or half of it, for descent to minimise."""

    @abstractmethod
    def fitted(self, point: Vector, held_out: bool = False) -> Vector:
        """The model's values at `points`, or at `held_out_points`."""

    @abstractmethod
    def curve(self, point: Vector, *inputs: Vector) -> Vector:
        """The model's values at any values of the inputs of `points`."""

    @abstractmethod
    def standing(self, progress: Progress) -> tuple[Vector, Vector]:
        """Each training row's residual from least squares, and its leverage."""

    @abstractmethod
    def equation(self, point: Vector, digits: int | None) -> str:
        """The model as text. Without `digits`, every number in it reads back exactly."""

    @abstractmethod
    def r_squared(self, mse: float) -> float:
        """The share of the target's variation that a point with this error explains."""

    @abstractmethod
    def predict(self, table: Table, progress: Progress) -> Predictions: ...

    def notes(self) -> list[str]:
        """How the table was used."""
        return [self.dataset.note(), *(clock.note(name) for name, clock in self.clocks.items())]

    def band(self, x: Vector, level: float) -> tuple[Vector, Vector] | None:
        """The confidence band of the least-squares curve, where the model draws one."""
        return None


def spread_rows(count: int) -> Indices:
    """All of a small table's rows, and a fair, fixed sample of a large one's."""
    if count <= DRAWN:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, DRAWN, replace=False))
