from functools import partial

from engine.core.i18n import N_
from engine.reports.curve_fit import report
from gui.form.model import ModelEditor, ParametersEditor, TimeUnitEditor
from gui.plots.coefficients import CoefficientPlot
from gui.plots.contour import ContourPlot
from gui.plots.fit import FitPlot, ResidualPlot
from gui.plots.progress import GapPlot, SchedulePlot, ValuePlot
from gui.plots.rates import RatePlot
from gui.plots.surface import SurfacePlot
from gui.tables.analysis import PredictView, ReportView
from gui.tables.views import DataView, ResultsView, StepsView
from gui.tabs import TabLayout

LAYOUT = TabLayout(
    pictures=[
        (6, {N_("Fit"): FitPlot, N_("Contour map"): ContourPlot, N_("3-D surface"): SurfacePlot}),
        (5, {N_("Residuals"): ResidualPlot, N_("Parameters"): CoefficientPlot}),
        (
            5,
            {
                N_("Loss"): ValuePlot,
                N_("Progress"): GapPlot,
                N_("Rate"): SchedulePlot,
                N_("Rate explorer"): RatePlot,
            },
        ),
    ],
    tables={
        N_("Results"): ResultsView,
        N_("Steps"): StepsView,
        N_("Report"): partial(ReportView, report),
        N_("Predict"): PredictView,
        N_("Data"): DataView,
    },
    editors={"model": ModelEditor, "parameters": ParametersEditor, "time_unit": TimeUnitEditor},
)
