"""The first paper: distances between terms, their order, and the L2 kernel."""
