"""What is to be run.

A `spec` is one run, whose rate may be a `schedule`. The form's `settings` and `tuning` make a spec
for each combination of their values. An `entry` is a spec as it stands in a race, with its label
and colour, and `editing` turns what is done to an entry into a change of the settings.
"""
