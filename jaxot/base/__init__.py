"""What every room uses: errors, arrays, devices, compiled kernels and a job's workspace."""
