"""The tables under the plots.

`sheet_table` shows any Sheet, and copies it by `clipboard`. `views` and `analysis` choose the
Sheets.
"""
