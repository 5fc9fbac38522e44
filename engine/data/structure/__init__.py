"""Which cells of a grid are the table.

`layout` finds the header among the first rows, with `comments`, `other_tables` and `names`. Below
it, `rows`, `summaries` and `later_headers` sift out what is not an observation, and `side_notes`
the columns that are none. Whatever is left out is entered in the `ledger`.
"""
