"""The Triggering Learning Algorithm in a space of parameters."""
