"""The factorial typology, and what follows from it."""
