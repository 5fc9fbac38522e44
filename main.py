"""Opens the window, or runs one problem without it."""
