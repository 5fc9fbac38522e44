"""Files to grids of raw cells."""
