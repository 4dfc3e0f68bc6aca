"""`explain`: why learners of one target fail."""
