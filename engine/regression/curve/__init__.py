"""Nonlinear least squares: any model, fitted to a table."""
