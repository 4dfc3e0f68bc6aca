"""`atlas`: every initial state at once."""
