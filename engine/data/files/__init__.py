"""Files to grids of raw cells.

Text goes from `encoding` through `separators` to `text`, which hands the regular stretches of a
large file to pandas (`bulk`). `workbook` reads sheets in a `workbook_process`; `xlsx`, `xls` and
`ods` add what is particular to each format.
"""
