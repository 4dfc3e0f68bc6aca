"""`learn`: the exact probability of learning each target."""
