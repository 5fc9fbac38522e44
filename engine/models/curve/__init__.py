"""A typed formula with parameters, fitted to a table.

`rows` and `curve` join the formula to its data. `fit` finds the least-squares answer, by `solver`
from the starts that `search` offers, and `result` adds its errors. `loss` is what descent sees, and
`model` presents all of it as a Model.
"""
