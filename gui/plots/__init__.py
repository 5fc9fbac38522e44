"""Plots. Each draws itself afresh from a Frame, on the `canvas`.

`curve`, `contour` and `surface` show a function, the last two over a shared `plane`. `fit`,
`coefficients`, `diagnostics` and `series` show a model. `progress` and `rates` suit any race.
"""
