"""A series regressed on its own past.

`lags` makes the table that a linear model then fits, and `scoring` compares its predictions with
naive ones.
"""
