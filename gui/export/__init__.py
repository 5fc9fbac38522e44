"""Exports that need Qt to draw them."""
