"""How things look: the `theme`, the small `widgets`, and mathematics as `typeset` paints it."""
