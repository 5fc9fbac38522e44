"""Models of a table."""
