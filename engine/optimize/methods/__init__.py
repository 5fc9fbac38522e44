"""The update rules, each a generator of positions.

`rules`, `line_search` and `random_search` hold them, and see the objective through a `probe`.
`auto_rate` chooses their rates when the user does not. `registry` lists them with their traits.
"""
