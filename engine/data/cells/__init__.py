"""Raw cells to values.

`numbers`, `dates` and `units` each read one cell. `column_format` chooses how a whole column is
written, and `column_reader` reads it so. `cell_kind` is a first impression, for use before the
table has been found, and `labels` tells identifiers from measurements.
"""
