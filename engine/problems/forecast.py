"""Predict a day's change from the days before, and say whether that works."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from engine.core.arrays import Indices, Vector
from engine.core.i18n import N_, _, counted, in_a_row
from engine.core.numerals import apart, percent
from engine.core.progress import Progress
from engine.core.settings import Input
from engine.core.table import Column, Table
from engine.data import samples
from engine.data.series.find import Series, find_series
from engine.models.findings import Finding
from engine.models.forecast.lags import MAX_LAGS, NextValue, forecast, lagged_design
from engine.models.forecast.scoring import MIN_DAYS, Comparison, Scoring
from engine.models.linear.model import LinearModel
from engine.optimize.diagnosis.outcome import Ending, Outcome
from engine.optimize.explain.verdict import Verdict
from engine.optimize.lane import Lane
from engine.problems.base import Sample
from engine.problems.linear import LinearProblem, LinearSettings
from engine.problems.result import RunResult


class ForecastSettings(LinearSettings):
    ticker: Annotated[
        str | None,
        Input(
            N_("Ticker"),
            N_("Which of the file's tickers to use. Without a file, the one to download."),
            editor="ticker",
        ),
    ] = None
    column: Annotated[
        str | None,
        Input(
            N_("Column"),
            N_("By default the day's percent change, or else the adjusted close, or the close."),
            editor="column",
        ),
    ] = None
    meaning: Annotated[
        Literal["price", "change", "level"] | None,
        Input(
            N_("It holds"),
            N_("A price is turned into percent changes. The others are modelled as they stand."),
            choices={"price": N_("a price"), "change": N_("a change"), "level": N_("any series")},
        ),
    ] = None
    newest_first: Annotated[
        bool | None,
        Input(
            N_("Newest first"),
            N_("Whether a file without dates begins with its latest day."),
            choices={True: N_("yes"), False: N_("no")},
            editor="order",
        ),
    ] = None
    lags: Annotated[
        int,
        Field(ge=1, le=MAX_LAGS),
        Input(N_("Lags"), N_("How many earlier trading days each prediction uses.")),
    ] = 2
    holdout: Annotated[
        float,
        Field(ge=0, lt=1),
        Input(N_("Hold out"), N_("The fraction of days, at the end, that training never sees.")),
    ] = 0.2


class Forecast(LinearProblem[ForecastSettings]):
    """Regresses each value of a series on the ones before it, and tests on the latest days."""

    key = "forecast"
    settings_type = ForecastSettings
    samples: ClassVar = {
        N_("WTI oil price"): Sample(samples.oil),
        N_("Simulated stock"): Sample(samples.simulated_stock),
    }
    about_table = ("ticker", "column", "meaning", "newest_first", "start")

    def _fit(self, progress: Progress) -> LinearModel:
        settings = self.settings
        self.series = series = _series(settings, self.table)
        name = f"{series.column} Δ%" if series.meaning == "price" else series.column
        lagged = series.values, name, settings.lags, settings.holdout
        design = lagged_design(*lagged, progress, series.row_numbers)
        model = LinearModel(design, settings.robust, progress)
        self.scoring = Scoring(model.design, is_level=series.meaning == "level")
        return model

    @cached_property
    def comparison(self) -> Comparison:
        return self.scoring.compare(self.reference)

    @cached_property
    def next_day(self) -> NextValue:
        return forecast(self.model.fit, self.settings.level)

    @classmethod
    def chosen(cls, settings: ForecastSettings, table: Table) -> dict[str, Any]:
        return _choices(_series(settings, table))

    def taken(self) -> dict[str, Any]:
        return _choices(self.series)

    def _columns_read(self) -> Sequence[Column]:
        return [self.table.column(self.series.column)]

    def statement(self) -> list[str]:
        task = counted(
            "Predict {name} from the day before.",
            "Predict {name} from the {count} days before.",
            self.settings.lags,
            name=self.model.design.target,
        )
        return [task, *self.remarks()]

    def remarks(self) -> list[str]:
        dropped = [item.reason() for item in self.model.fit.dropped]
        return [*self.series.notes(), self.model.dataset.note(), *dropped]

    def predicted(self, point: Vector, days: Indices) -> Vector:
        return replace(self.model.design, rows=days).predict(point)

    def outlook(self) -> list[str]:
        """Whether the model can forecast, and what it says of the next day."""
        day = self.next_day
        message = _(
            "The next day's {name} is forecast at {value}, with a {level}% interval of "
            "{low} to {high}."
        )
        figures = apart([day.value, day.low, day.high], 4)
        numbers = dict(zip(("value", "low", "high"), figures, strict=True))
        level = percent(self.settings.level)
        return [
            self.comparison.verdict(),
            message.format(name=self.model.design.target, level=level, **numbers),
        ]

    def _verdict(self, lane: Lane, ending: Ending, run: RunResult) -> Verdict:
        verdict = super()._verdict(lane, ending, run)
        if ending.outcome is Outcome.CONVERGED:  # what it forecasts matters more than the rate
            skill = [_("It forecasts better than a guess.")] * bool(self.comparison.beats_baseline)
            headline = in_a_row([verdict.headline, *skill])
            return replace(verdict, headline=headline, details=tuple(self.outlook()))
        return verdict

    def _findings(self, progress: Progress) -> Iterator[Finding | None]:
        yield from super()._findings(progress)
        if self.comparison.days >= MIN_DAYS and not self.comparison.beats_baseline:
            yield Finding("no_skill", _("It shows no skill at forecasting."))


def _series(settings: ForecastSettings, table: Table) -> Series:
    return find_series(
        table,
        column=settings.column,
        meaning=settings.meaning,
        newest_first=settings.newest_first,
        ticker=settings.ticker,
    )


def _choices(series: Series) -> dict[str, Any]:
    ticker = {"ticker": series.ticker} if series.ticker else {}
    order = series.order.newest_first
    return ticker | {"column": series.column, "meaning": series.meaning, "newest_first": order}


PROBLEM = Forecast
