from functools import partial

from engine.core.i18n import N_
from engine.reports.linear import report
from gui.form.columns import ColumnEditor, ColumnsEditor
from gui.plots.coefficients import CoefficientPlot
from gui.plots.contour import ContourPlot
from gui.plots.diagnostics import DiagnosticsView
from gui.plots.fit import FitPlot
from gui.plots.fit_in_3d import FitIn3D
from gui.plots.progress import GapPlot, SchedulePlot, ValuePlot
from gui.plots.rates import RatePlot
from gui.plots.surface import SurfacePlot
from gui.tables.analysis import PredictView, ReportView
from gui.tables.views import DataView, ResultsView, StepsView
from gui.tabs import TabLayout

LAYOUT = TabLayout(
    pictures=[
        (1, {N_("Fit"): FitPlot, N_("Contour map"): ContourPlot, N_("3-D surface"): SurfacePlot}),
        (
            1,
            {
                N_("Loss"): ValuePlot,
                N_("Progress"): GapPlot,
                N_("Rate"): SchedulePlot,
                N_("Rate explorer"): RatePlot,
            },
        ),
        (1, {N_("Coefficients"): CoefficientPlot, N_("3-D fit"): FitIn3D}),
    ],
    tables={
        N_("Results"): ResultsView,
        N_("Steps"): StepsView,
        N_("Report"): partial(ReportView, report),
        N_("Diagnostics"): DiagnosticsView,
        N_("Predict"): PredictView,
        N_("Data"): DataView,
    },
    editors={"column": ColumnEditor, "columns": ColumnsEditor},
)
