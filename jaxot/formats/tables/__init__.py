"""Tables of cells: where their headers are, what their columns hold, and reading them."""
