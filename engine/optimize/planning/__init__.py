"""From settings to a race that is ready to start.

`plan` lists the runs and makes their lanes. `auto_rate` settles the method and the rate where the
user has not, from the curvature and from `trial_runs`.
"""
