"""Systems, hierarchies, targets and initial sets: immutable values, without JAX."""
