"""What plots and tables have in common.

Each is a `view` of a Frame, and sits in a card of `view_tabs`. `busy` shows that one is awaited.
"""
