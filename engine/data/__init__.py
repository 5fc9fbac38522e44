"""Files and downloads to tables."""
