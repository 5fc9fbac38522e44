"""Linear regression on a table's own columns."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from engine.core.i18n import N_, _
from engine.core.progress import Progress, unwatched
from engine.core.settings import Input
from engine.core.table import Table
from engine.core.wording import listed, shortened
from engine.data import samples
from engine.models.automatic_columns import default_features, default_target, too_sparse
from engine.models.linear.build_design import MAX_DEGREE, build_design
from engine.models.linear.model import LinearModel
from engine.optimize.explain.fixes import FULL_RUN, Fix
from engine.problems.base import Sample
from engine.problems.linear import (
    BEYOND_DOUBLES,
    LinearProblem,
    LinearSettings,
)


class RegressionSettings(LinearSettings):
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
    about_table = ("target", "features", "start", "degree")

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
            self.table,
            **self.chosen(settings, self.table),
            degree=settings.degree,
            intercept=settings.intercept,
            holdout=settings.holdout,
            seed=settings.seed[0],
            progress=progress,
        )
        return LinearModel(design, settings.robust, progress)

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


PROBLEM = Regression
