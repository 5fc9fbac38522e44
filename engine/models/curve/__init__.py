"""Typed curves."""
