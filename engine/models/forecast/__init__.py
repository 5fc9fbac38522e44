"""A series on its own past."""
