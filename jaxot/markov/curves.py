"""Taking a chain through a number of steps on the device, and reading a curve off on the way."""

from collections.abc import Iterator
from typing import Protocol

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from scipy import sparse

from jaxot.base.compiling import kernel
from jaxot.base.workspace import Workspace
from jaxot.markov.matrix import ENTRY_ERROR, UNIT_ROUNDOFF, Matrix, put_matrix, put_vector

_STEPS_PER_CALL = 64
_PAGES_PER_CALL = 512
"""With more entries than this in all its steps, one call would keep Ctrl-C waiting."""


class Operator(Protocol):
    """A pytree that takes a vector one step on: mass forwards, or values backwards."""

    @property
    def entries(self) -> int: ...

    def times(self, vector: Array, lanes: int, /) -> Array: ...


def stepped(
    workspace: Workspace,
    operator: Operator,
    vector: Array,
    steps: int,
    readout: sparse.csr_array | None = None,
) -> Iterator[tuple[Array, np.ndarray]]:
    """The vector every few steps, with [step, row]: `readout @ vector` after each of those.

    Each vector is used up by the steps that follow it.
    """
    device = workspace.device
    columns = 0 if readout is None else len(readout.indptr) - 1
    width = device.capacity(columns, least=512)
    rows = min(_STEPS_PER_CALL, max(1, 8 * device.page // width))
    at_once = min(rows, max(1, _PAGES_PER_CALL * device.page // max(1, operator.entries)))
    reader = None if readout is None else put_matrix(workspace, readout)
    for done in range(0, steps, at_once):
        workspace.pause(f"token {done:,}")
        count = min(at_once, steps - done)
        vector, points = _steps(
            device, operator, vector, reader, np.int32(count), shape=(rows, width)
        )
        yield vector, np.asarray(points)[:count, :columns]


def after(workspace: Workspace, operator: Operator, vector: Array, steps: int) -> Array:
    """The vector, which is used up, after so many steps."""
    for vector, _ in stepped(workspace, operator, vector, steps):  # noqa: B007, B020
        pass
    return vector


def curves(
    workspace: Workspace,
    matrix: sparse.csr_array,
    values: np.ndarray,
    readout: sparse.csr_array,
    steps: int,
) -> np.ndarray:
    """[k, start, column]: the expected `values`, [state, column], after k = 0 .. `steps`.

    Each row of `readout` is a start: a distribution over the states.
    """
    first = readout @ values
    # The caller makes a copy.
    workspace.require(16 * (steps + 1) * first.size)
    points = np.zeros((steps + 1, *first.shape))
    points[0], operator = first, put_matrix(workspace, matrix)
    for column, own in enumerate(values.T):
        # Criteria often agree in every state.
        same = next((c for c in range(column) if np.array_equal(own, values[:, c])), None)
        if same is not None:
            points[..., column] = points[..., same]
        elif own.any():
            vector, done = put_vector(workspace.device, own), 1
            for _, more in stepped(workspace, operator, vector, steps, readout):
                points[done : done + len(more), :, column] = more
                done += len(more)
    return points


def forward_curves(
    workspace: Workspace,
    matrix: sparse.csr_array,
    start: np.ndarray,
    readout: sparse.csr_array,
    steps: int,
) -> Iterator[np.ndarray]:
    """[k, row], a few k at a time: `readout @ distribution`. It suits one start and many rows."""
    yield (readout @ start)[None]
    operator, vector = put_matrix(workspace, matrix.T.tocsr()), put_vector(workspace.device, start)
    for _, points in stepped(workspace, operator, vector, steps, readout):
        yield points


def curve_error(
    matrix: sparse.csr_array, initial_states: int, steps: int, *, forwards: bool = False
) -> float:
    """A bound on the error of `matrix`'s curve, once that is averaged over the initial states.

    Every sum is of positive terms, so each addition costs at most one rounding.
    """
    terms = int((np.bincount(matrix.indices) if forwards else np.diff(matrix.indptr)).max())
    return UNIT_ROUNDOFF * (steps * (terms + 1) + initial_states + 1) + (steps + 1) * ENTRY_ERROR


@kernel(donate=["vector"])
def _steps(
    operator: Operator,
    vector: Array,
    reader: Matrix | None,
    count: Array,
    *,
    shape: tuple[int, int],
    lanes: int,
) -> tuple[Array, Array]:
    def step(k: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        vector, points = operator.times(carry[0], lanes), carry[1]
        if reader is not None:
            points = points.at[k].set(reader.times(vector, lanes, shape[1]))
        return vector, points

    return lax.fori_loop(jnp.int32(0), count, step, (vector, jnp.zeros(shape)))
