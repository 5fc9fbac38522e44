"""Parts of a tab."""
