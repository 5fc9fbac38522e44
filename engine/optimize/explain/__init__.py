"""What is said and shown of a run.

`verdict` words each ending, and takes its advice from `fixes`. `worked_step`, `rate_sweep` and
`surface_grid` work out what the Steps table, the rate explorer and the maps show.
"""
