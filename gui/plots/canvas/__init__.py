"""What plots are drawn on."""
