"""Results as files, without Qt.

`bundle` gathers a run's Sheets, and `workbook` and `clipboard` write them. `script` writes a numpy
program that repeats the run, with `script_objectives` for f and `source` for its literals.
"""
