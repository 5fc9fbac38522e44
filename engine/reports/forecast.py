"""How well a series is forecast, and with how many lags."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from engine.core.arrays import Vector
from engine.core.i18n import _
from engine.core.progress import Progress, unwatched
from engine.core.sheet import Cell, Sheet
from engine.models.forecast.lags import autocorrelations, lag_criteria
from engine.models.forecast.scoring import Scoring
from engine.models.linear.design import Design
from engine.problems.forecast import Forecast
from engine.problems.result import Result
from engine.reports import Reporter, linear
from engine.reports.fitting import results


def scores(result: Result[Forecast]) -> Sheet:
    points = {run.label: run.point for run in result.runs if run.is_answer}
    points[_("Least squares")] = result.problem.reference
    return score_sheet(result.problem.scoring, points)


def score_sheet(scoring: Scoring, points: Mapping[str, Vector]) -> Sheet:
    """A row for each of these named coefficients, and then for each baseline."""
    guesses = {name: scoring.predict(point) for name, point in points.items()}
    guesses |= {_(name): guess for name, guess in scoring.baselines.items()}
    scored = zip(guesses, map(scoring.score, guesses.values()), strict=True)
    rows: list[list[Cell]] = [[name, s.rmse, s.mae, 100 * s.hit_rate] for name, s in scored]
    title = _("Scores on held-out days") if scoring.is_held_out else _("Scores on training days")
    return Sheet.of_rows(title, [_("Forecast by"), "RMSE", "MAE", _("Hit rate (%)")], rows)


def lag_sheet(design: Design, progress: Progress = unwatched) -> Sheet:
    aic, bic = lag_criteria(design, progress=progress).T
    correlations = np.append(np.nan, autocorrelations(design, len(aic) - 1)[0])
    headers = [_("Lags"), "AIC", "BIC", _("Autocorrelation")]
    return Sheet(_("Lag counts"), headers, [np.arange(len(aic)), aic, bic, correlations])


def tables(result: Result[Forecast]) -> Iterator[Sheet]:
    yield scores(result)
    yield from linear.tables(result)
    yield lag_sheet(result.problem.model.design)


def summary(result: Result[Forecast]) -> dict[str, Any]:
    problem = result.problem
    series, day, comparison = problem.series, problem.next_day, problem.comparison
    outlook = {
        "column": series.column,
        "first_date": series.first_date,
        "last_date": series.last_date,
        "next": day.value,
        "interval": [day.low, day.high],
        "beats_baseline": bool(comparison.beats_baseline),
        "p": comparison.p,
    }
    return linear.summary(result) | {"forecast": outlook}


REPORTER = Reporter(results, summary, tables)
