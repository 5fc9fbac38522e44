"""Plots. Each draws itself afresh from a Frame, with a DataPainter."""
