"""The window. It shows what the engine computes, and computes nothing itself.

`shell` is the window around the `tabs`, each of which arranges a `form`, `plots` and `tables`. They
all show what `state` holds, and are made of `parts` in one `look`.
"""
