from engine.core.i18n import N_
from gui.form.formula import FormulaEditor
from gui.plots.contour import ContourPlot
from gui.plots.progress import GapPlot, SchedulePlot, ValuePlot
from gui.plots.rates import RatePlot
from gui.plots.surface import SurfacePlot
from gui.tables.views import ResultsView, StepsView
from gui.tabs import TabLayout

LAYOUT = TabLayout(
    pictures=[
        (6, {N_("Contour map"): ContourPlot}),
        (5, {N_("3-D surface"): SurfacePlot}),
        (
            5,
            {
                N_("Progress"): GapPlot,
                N_("Value"): ValuePlot,
                N_("Rate"): SchedulePlot,
                N_("Rate explorer"): RatePlot,
            },
        ),
    ],
    tables={N_("Results"): ResultsView, N_("Steps"): StepsView},
    editors={"formula": FormulaEditor},
    height=60,
)
