"""What users ask. Each question takes a checked request and returns plain results."""
