"""Typed text to an expression, and on to fast values and derivatives."""
