"""Tables and pictures of plain values. Knows nothing of Optimality Theory."""
