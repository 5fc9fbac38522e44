"""Linear regression on a table's own columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from engine.core.i18n import N_, _
from engine.core.progress import Progress, unwatched
from engine.core.settings import Input
from engine.core.table import Table
from engine.core.wording import listed, shortened
from engine.data import samples
from engine.models.automatic_columns import categories, default_features, default_target, too_sparse
from engine.models.findings import Finding
from engine.models.linear.build_design import MAX_DEGREE, build_design
from engine.models.linear.model import LinearModel
from engine.models.model_checks import (
    influential_row,
    overfit,
    poor_fit,
    two_valued_target,
    unused_columns,
)
from engine.optimize.explain.fixes import FULL_RUN, Fix
from engine.problems.base import Sample
from engine.problems.fitting import RowSettings
from engine.problems.linear import (
    BEYOND_DOUBLES,
    LinearProblem,
    LinearSettings,
)

HIGHEST_TRIED = 10  # degree, as the remedy for a poor fit


class RegressionSettings(LinearSettings, RowSettings):
    target: Annotated[
        str | None,
        Input(
            N_("Target"),
            N_("The column to predict. By default, one named y or target, or else the last."),
            editor="column",
        ),
    ] = None
    features: Annotated[
        tuple[str, ...] | None,
        Input(
            N_("Features"),
            N_("The columns to predict it from. A text column is taken as categories."),
            editor="columns",
            flag="feature",
        ),
    ] = None
    degree: Annotated[
        int,
        Field(ge=1, le=MAX_DEGREE),
        Input(N_("Degree"), N_("Fit a polynomial: each feature with its powers up to this one.")),
    ] = 1
    centre_powers: Annotated[
        bool,
        Input(
            N_("Centre before taking powers"),
            N_(
                "Scaled descent then works on powers of each feature less its mean, which are far "
                "less alike. The results are for the feature's own powers either way."
            ),
            folded=True,
            when=lambda settings: settings.degree > 1 and settings.scaling,
        ),
    ] = True
    intercept: Annotated[
        bool, Input(N_("Intercept"), N_("Without one, the fit passes through the origin."))
    ] = True
    holdout: Annotated[
        float,
        Field(ge=0, lt=1),
        Input(
            N_("Hold out"),
            N_("The fraction of rows, chosen by the seed, to keep from training and test on."),
            folded=True,
        ),
    ] = 0.0


class Regression(LinearProblem[RegressionSettings]):
    """Minimises mean((Xw − y)²), where X holds the terms made of the chosen columns."""

    key = "regression"
    settings_type = RegressionSettings
    samples: ClassVar = {N_("Ten shops"): Sample(samples.shops)}
    about_table = ("target", "features", "start", "degree", "without_rows")

    def revised(
        self, settings: RegressionSettings, table: Table | None, progress: Progress = unwatched
    ) -> "Regression":
        if (
            settings.holdout and settings.seed[0] != self.settings.seed[0]
        ):  # it chooses the rows too
            return Regression(settings, table, progress)
        return super().revised(settings, table, progress)

    @classmethod
    def chosen(cls, settings: RegressionSettings, table: Table) -> dict[str, Any]:
        target = default_target(table) if settings.target is None else settings.target
        features = settings.features
        if features is None:
            features = default_features(table, target)
        return {"target": target, "features": features}

    def _fit(self, progress: Progress) -> LinearModel:
        settings = self.settings
        design = build_design(
            settings.rows_of(self.table),
            **self.chosen(settings, self.table),
            degree=settings.degree,
            intercept=settings.intercept,
            holdout=settings.holdout,
            seed=settings.seed[0],
            progress=progress,
        )
        return LinearModel(design, settings.robust, progress, settings.centre_powers)

    def _findings(self, progress: Progress) -> Iterator[Finding | None]:
        model, settings = self.model, self.settings
        yield from super()._findings(progress)
        if finding := overfit(model):
            yield replace(finding, **_to_degree(settings.degree // 2))
        yield influential_row(model, settings.without_rows, progress)
        if finding := two_valued_target(model):
            yield finding
        elif finding := poor_fit(model):
            yield replace(finding, **_to_degree(self._better_degree()))
        if settings.features is None:
            features = self.chosen(settings, self.table)["features"]
            yield unused_columns(categories(self.table), features)

    def _better_degree(self) -> int:
        """For one feature, the degree that BIC prefers, if that is a higher one; or else 0."""
        x, y = self.model.points.x, self.model.points.y
        if x is None:
            return 0
        powers = np.polynomial.chebyshev.chebvander(
            2 * (x - x.min()) / np.ptp(x) - 1, HIGHEST_TRIED
        )

        def criterion(degree: int) -> float:
            terms = powers[:, : degree + 1]
            misses = y - terms @ np.linalg.lstsq(terms, y)[0]
            return len(y) * np.log(misses @ misses) + degree * np.log(len(y))

        best = min(range(1, min(HIGHEST_TRIED, len(set(x)) // 3) + 1), key=criterion, default=0)
        return best if best > self.settings.degree else 0

    def statement(self) -> list[str]:
        features = self.model.design.features
        shown = listed([shortened(name, 30) for name in features], most=6)
        message = _("Predict {target} from {features}.")
        return [message.format(target=self.model.design.target, features=shown), *self.remarks()]

    def remarks(self) -> list[str]:
        reference = _("In “{name}”, the reference category is “{level}”.")
        levels = self.model.design.references
        return [
            *self._sparse_note(),
            *self.settings.left_out_note(),
            *self.model.notes(),
            *(dropped.reason() for dropped in self.model.fit.dropped),
            *(reference.format(name=name, level=level) for name, level in levels.items()),
        ]

    def _sparse_note(self) -> list[str]:
        if self.settings.features is not None:
            return []
        names = [shortened(name, 30) for name in too_sparse(self.table, self.model.design.target)]
        message = _("Left out, since their blanks would cost over half of the rows: {names}.")
        return [message.format(names=listed(names, 6))] if names else []

    def _fewer_terms(self) -> Fix | None:
        design = self.model.design
        powers = np.array([term.power for term in design.predictors])
        cosines = design.moments.about(design.intercept)[2][:-1, :-1]
        for degree in range(self.settings.degree - 1, 0, -1):
            kept = powers <= degree
            if np.linalg.cond(cosines[kept][:, kept]) < BEYOND_DOUBLES / 1e4:
                label = _("Lower the degree to {degree}").format(degree=degree)
                return Fix(label, FULL_RUN | {"degree": degree})
        if len(design.features) == 1:
            return None
        worst = design.predictors[int(self.model.inference.inflation.argmax())].column
        features = tuple(name for name in design.features if name != worst)
        return Fix(_("Leave out “{name}”").format(name=worst), FULL_RUN | {"features": features})


def _to_degree(degree: int) -> dict[str, Any]:
    """A finding's remedy, unless the degree is 0."""
    label = _("Try degree {degree}").format(degree=degree)
    return {"remedy": label, "changes": {"degree": degree, "start": ()}} if degree else {}


PROBLEM = Regression
