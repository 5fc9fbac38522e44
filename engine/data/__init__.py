"""Files and downloads to tables.

`load` is the way in. `files` turns bytes into a `grid` of raw cells. `reading` then finds the table
in it (`structure`), gives each column a type (`cells`), and accounts for every row in a `receipt`;
`options` override any of its choices. A `source` keeps all of these together. `series` picks from a
table the one series to forecast.
"""
