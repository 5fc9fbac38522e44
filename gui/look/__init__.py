"""The theme and small widgets."""
