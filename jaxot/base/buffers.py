"""Arrays that live on the device: making them, lengthening them, and moving pieces in and out."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt
from jax import Array

from jaxot.base.compiling import Shape, kernel
from jaxot.base.device import Device, padded
from jaxot.base.lanes import gather, positions, write
from jaxot.base.workspace import Workspace


def shaped(dtype: npt.DTypeLike, *shape: int) -> Any:
    """Stands in for an array, in what is given to `zeros`."""
    return jax.ShapeDtypeStruct(shape, np.dtype(dtype))


def zeros(device: Device, shapes: Any) -> Any:
    """A pytree of `shaped` values as arrays, made on the device itself."""
    leaves, structure = jax.tree.flatten(shapes)
    return structure.unflatten(
        _zeros(device, shapes=tuple(Shape(x.shape, x.dtype) for x in leaves))
    )


def lengthened(device: Device, array: Array, length: int) -> Array:
    """The array, followed by zeros up to `length`."""
    return array if len(array) == length else _lengthened(device, array, length=length)


def fetch(device: Device, array: Array, start: int, stop: int) -> np.ndarray:
    """A copy of `array[start:stop]` on the host."""
    if device.shares_host_memory or 4 * (stop - start) >= len(array):
        return np.asarray(array)[start:stop].copy()
    length = _piece_length(device, stop - start)
    starts = range(start, max(stop, start + 1), length)
    pieces = [piece(device, array, np.int32(first), length=length) for first in starts]
    return np.concatenate(pieces)[: stop - start]


def nbytes(arrays: Any) -> int:
    return sum(array.size * array.dtype.itemsize for array in jax.tree.leaves(arrays))


class Appended:
    """Rows of 64-bit words that the host adds to, and kernels read from `array`."""

    def __init__(self, workspace: Workspace, words: int) -> None:
        self._workspace, self.count = workspace, 0
        self.array: Array = zeros(workspace.device, shaped(np.uint64, workspace.device.page, words))

    def append(self, rows: np.ndarray) -> None:
        device = self._workspace.device
        length = _piece_length(device, len(rows))
        if self.count + len(rows) + length > len(self.array):
            capacity = self._workspace.capacity(self.count + len(rows) + length, 8 * rows.shape[1])
            self._workspace.hold(self, on_device=8 * rows.shape[1] * capacity)
            self.array = lengthened(device, self.array, capacity)
        for first in range(0, len(rows), length):
            own = padded(rows[first : first + length], length)
            self.array = _write(device, self.array, own, np.int32(self.count + first))
        self.count += len(rows)


def _piece_length(device: Device, rows: int) -> int:
    """Arrays cross between the host and the device in pieces, of a few lengths up to 8 blocks."""
    return min(8 * device.lanes, next((n for n in (1 << 12, 1 << 16) if n >= rows), device.page))


@kernel()
def piece(array: Array, start: Array, *, length: int) -> Array:
    """So many rows from `start` on. Past the end, the last is repeated."""
    return gather(array, jnp.minimum(positions(start, length), len(array) - 1))


@kernel()
def copied(arrays: Any) -> Any:
    return jax.tree.map(jnp.copy, arrays)


@kernel()
def _zeros(*, shapes: tuple[Shape, ...]) -> list[Array]:
    return [jnp.zeros(*each) for each in shapes]


@kernel()
def _lengthened(array: Array, *, length: int) -> Array:
    return jnp.pad(array, [(0, length - len(array))] + [(0, 0)] * (array.ndim - 1))


@kernel(donate=["array"])
def _write(array: Array, rows: Array, start: Array) -> Array:
    return write(array, start, rows)
