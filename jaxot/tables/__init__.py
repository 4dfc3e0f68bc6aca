"""Tables that the host builds, so that kernels need only look things up."""
