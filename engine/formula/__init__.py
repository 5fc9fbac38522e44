"""Typed text to an expression, and on to fast values and derivatives.

`parser` reads a function and `model` a model, both through `tokens` and `grammar`, into a `graph`.
`calculus` differentiates it and `algebra` tidies it. `program` evaluates it, `notation` sets it in
`boxes` for display, and `stationary` solves f′ = 0. Typed text never reaches Python.
"""
