"""Descent itself. It knows nothing of tables.

`runs` says what is to be run, and `planning` settles whatever was left automatic. A `race` then
advances a `lane` for each run, in which one of the `methods` descends an `objective` and is
recorded in a `history`. `diagnosis` decides when a run ends and how, and `explain` puts that into
words and pictures.
"""
