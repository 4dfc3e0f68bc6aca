"""What is learned first, and what the learner says on the way."""
