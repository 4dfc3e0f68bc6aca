"""One module for each command. Each calls the public API, and says what to print and save."""
