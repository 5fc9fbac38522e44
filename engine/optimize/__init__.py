"""Descent itself. It knows nothing of formulas or tables.

A `race` advances the chosen `methods` on an `objective`, and records each in a `history`.
`diagnosis` decides when a run ends and how, and `explain` puts that into words and pictures.
"""
