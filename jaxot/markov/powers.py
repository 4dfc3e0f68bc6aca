"""A chain after any number of steps, however large."""

from collections.abc import Iterator

import numpy as np
from jax import Array
from jax import numpy as jnp
from scipy import sparse

from jaxot.base.compiling import kernel
from jaxot.base.errors import TooLargeError
from jaxot.base.workspace import Workspace
from jaxot.markov.curves import stepped
from jaxot.markov.matrix import put_matrix, put_vector

FAINT = 1e-250
"""Below this, a probability is too close to the end of a float's range to keep its digits."""
MAX_DENSE_STATES = 8192
MAX_PRODUCT_WORK = 2 * 10**11
"""The most matrix entries times steps that are multiplied out one step at a time."""


def advance(
    workspace: Workspace, matrix: sparse.csr_array, start: np.ndarray, steps: int
) -> np.ndarray:
    """The distribution after so many steps, by squaring or step by step, whichever is cheaper."""
    states, device = len(start), workspace.device
    # A dense product does some fifty multiplications in the time a sparse one does one.
    squaring = states**3 * steps.bit_length() // 50 + 10**8
    if states <= MAX_DENSE_STATES and squaring < steps * (matrix.nnz + 10**4):
        return start @ power(workspace, matrix, steps)
    moving = (matrix.diagonal() == 0) | (np.diff(matrix.indptr) > 1)
    affordable, mass = min(steps, MAX_PRODUCT_WORK // matrix.nnz), start
    arriving = put_matrix(workspace, matrix.T.tocsr())
    for vector, _ in stepped(workspace, arriving, put_vector(device, start), affordable):
        mass = np.array(vector)[:states]
        if mass[moving].sum() < FAINT:
            return mass  # All but a faint share has halted.
    if affordable < steps:
        raise TooLargeError(
            f"This chain of {states:,} states is still moving after {affordable:,} steps, and is "
            "too large to square. Ask for fewer steps, or for the limit."
        )
    return mass


def power(workspace: Workspace, matrix: sparse.csr_array, exponent: int) -> np.ndarray:
    """M^k as a dense array, by repeated squaring."""
    states, result = len(matrix.indptr) - 1, None
    for bit, square in enumerate(squares(workspace, matrix)):
        result = np.eye(len(square)) if result is None else result
        if exponent >> bit & 1:
            result = _stochastic_product(workspace.device, result, square)
        if not exponent >> bit + 1:
            break
    return np.array(result)[:states, :states]


def squares(workspace: Workspace, matrix: sparse.csr_array) -> Iterator[Array | np.ndarray]:
    """M, M^2, M^4 and so on, padded with sinks so that chains share a compiled product."""
    states = len(matrix.indptr) - 1
    if states > MAX_DENSE_STATES:
        raise TooLargeError(
            f"A dense power of {states:,} states is over the limit of {MAX_DENSE_STATES:,}. "
            "Ask for the distribution from one start instead."
        )
    grain = max(64, 1 << max(0, states.bit_length() - 2))
    size = -(-states // grain) * grain
    workspace.require(on_host=16 * size**2, on_device=24 * size**2)
    square = np.eye(size)
    square[:states, :states] = matrix.toarray()
    while True:
        workspace.pause()
        yield square
        square = _stochastic_product(workspace.device, square, square).block_until_ready()


@kernel()
def _stochastic_product(left: Array, right: Array) -> Array:
    product = jnp.matmul(left, right, precision="highest")
    # Left alone, a row sum's rounding error would double with every squaring.
    return product / product.sum(axis=1, keepdims=True)
