"""Forms, built from the Inputs that Settings declare.

`form` lays out one editor for each Input, and `problem_form` arranges a tab's forms. The plain
`editors` serve most Inputs; `columns`, `formula`, `methods`, `model` and `rate` serve the rest.
"""
