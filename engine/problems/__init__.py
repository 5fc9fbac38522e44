"""One Problem for each tab, in a module named by its key in `registry`.

`base` says what a Problem is, and `result` what its race came to. `function` holds what the tabs
that minimise a formula share, and `fitting` and `linear` what those with a table share.
"""
