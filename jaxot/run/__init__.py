"""Running work: devices, the memory budget, batches, executors and checkpoints."""
