"""A weighted sum of terms, fitted to a table.

`build_design` turns columns into `terms` and a `design`. `least_squares` solves it, by
`quick_solver` where that is exact enough and otherwise by `careful_solver`. `inference`,
`residuals`, `notes` and `predictions` follow from the solution. `loss` is what descent sees, and
`model` presents all of it as a Model.
"""
