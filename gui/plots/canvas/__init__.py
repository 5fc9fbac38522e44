"""What plots are drawn on.

A `plot` is a pyqtgraph view with its `scales`, which hands a `painter` to each frame. As a
`picture` it can be saved or copied.
"""
