"""The exports that need Qt to draw them: a `pdf` report, and an `animation`."""
