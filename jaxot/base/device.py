"""A device, and the few array shapes that kernels are compiled for on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

CPU_LANES, CPU_PAGE = 1 << 9, 1 << 17
GPU_LANES, GPU_PAGE = 1 << 18, 1 << 22


@dataclass(frozen=True)
class Device:
    """A JAX device.

    XLA compiles a kernel anew for each shape. So a kernel takes arrays of a fixed length, and
    loops over as many blocks of them as are in use: its time follows the job, at one shape.
    """

    target: Any
    lanes: int
    """The length of a block. On a CPU it stays in the cache, and on a GPU it fills the cores."""
    page: int
    """The length of the arrays in which states and edges are handed from kernel to kernel."""

    @classmethod
    def of(cls, target: Any) -> "Device":
        if target.platform == "cpu":
            return cls(target, CPU_LANES, CPU_PAGE)
        return cls(target, GPU_LANES, GPU_PAGE)

    @property
    def shares_host_memory(self) -> bool:
        return self.target.platform == "cpu"

    def capacity(self, needed: int, least: int | None = None) -> int:
        """One of a few lengths that holds `needed` items. The short ones are far apart."""
        capacity = least or self.page
        while capacity < needed:
            capacity *= 8 if capacity < 8 * self.page else 2
        return capacity

    def put(self, arrays: Any) -> Any:
        """Copy a pytree of NumPy arrays to the device."""
        import jax

        with jax.enable_x64(True):
            return jax.device_put(arrays, self.target)


def padded(array: np.ndarray, length: int) -> np.ndarray:
    """The array, with rows of zeros added up to `length`."""
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
