"""Models of a table.

A `dataset` says which rows are fitted and which held out. A `model` joins one to a `linear` or a
`curve` form, and gives both a loss to descend and the least-squares answer. `forecast` makes a
linear model's table out of a series. `findings` says when a fit is not to be trusted.
`findings` and `model_checks` give the reasons not to trust one.
"""
