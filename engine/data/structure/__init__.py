"""Which cells of a grid are the table.

`layout` finds the table among the first rows: a `survey` sorts their cells, and `header` picks the
rows that name the columns, past any `comments` and `other_tables`. `alignment` sets that header
over its columns, and `names` gives each one name. Below it, `rows`, `summaries` and `later_headers`
sift out what is not an observation, and `side_notes` the columns that are none. Whatever is left
out is entered in the `ledger`.
"""
