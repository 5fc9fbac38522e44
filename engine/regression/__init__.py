"""Least squares, its inference, and the loss as an Objective."""
