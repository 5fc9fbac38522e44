"""The update rules, each a generator of positions.

`rules`, `line_search`, `adaptive` and `random_search` hold them, and see the objective through a
`probe`. `registry` lists them with their traits.
"""
