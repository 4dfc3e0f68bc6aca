"""The step of every exact learner: from a state and one of its comparisons to its successor."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt64

from jaxot.base.arrays import blocks
from jaxot.base.compiling import kernel
from jaxot.base.device import Device, padded
from jaxot.base.lanes import apart, gather
from jaxot.kernels.states import Layout
from jaxot.kernels.update import Fixed, UpdateRule, update
from jaxot.kernels.vectors import each, fields, halves
from jaxot.model.ranks import UNRANKED, mask_words, pack
from jaxot.model.system import System


class Step(NamedTuple):
    """Learners differ only in their rule, and in the comparisons that their table lists."""

    layout: Layout
    rule: UpdateRule
    constraints: Int[Array, ""] | np.int32
    fixed: Fixed | None
    comparisons: UInt64[Array, "entry word"]
    """See `comparison_entries`."""

    @classmethod
    def of(cls, system: System, rule: UpdateRule, comparisons: Array | np.ndarray) -> "Step":
        count = len(system.constraints)
        layout = Layout.of(count)
        fixed = np.pad(system.fixed, (0, layout.width - count)) if system.fixed.any() else None
        return cls(layout, rule, np.int32(count), fixed, comparisons)  # pyright: ignore[reportArgumentType]

    def __call__(
        self, key: UInt64[Array, " word"], entry: Int[Array, ""]
    ) -> tuple[UInt64[Array, " word"], Float[Array, ""]]:
        """The successor's key, and the probability of this comparison."""
        layout = self.layout
        key, words = apart((key, gather(self.comparisons, entry)))
        ranks = each(
            lambda rank, c: jnp.where(c < self.constraints, rank.astype(jnp.int32), UNRANKED),
            layout.ranks(key),
            np.arange(layout.width, dtype=np.int32),
        )
        masks = halves(words[:-1])
        preference = each(
            lambda positive, negative: positive.astype(jnp.int32) - negative.astype(jnp.int32),
            fields(masks[: len(masks) // 2], layout.width, bits=1),
            fields(masks[len(masks) // 2 :], layout.width, bits=1),
        )
        successor = layout.key(update(self.rule, ranks, preference, self.fixed), layout.target(key))
        return apart(successor), jax.lax.bitcast_convert_type(words[-1], jnp.float64)


def successors(
    device: Device, system: System, rule: UpdateRule, ranks: np.ndarray, preferences: np.ndarray
) -> np.ndarray:
    """Each hierarchy after its comparison, on the host."""
    layout, found = Layout.of(ranks.shape[1]), []
    keys = layout.encode(ranks)
    entries = comparison_entries(preference_masks(preferences), np.ones(len(preferences)))
    step = Step.of(system, rule, entries)
    for block in blocks(len(entries), device.lanes):
        own = step._replace(comparisons=padded(entries[block], device.lanes))
        found.append(_each_entry(device, own, padded(keys[block], device.lanes)))
    return layout.decode(np.concatenate(found)[: len(entries)], ranks.shape[1])


@kernel()
def _each_entry(step: Step, keys: Array) -> Array:
    return jax.vmap(step)(keys, jnp.arange(len(keys)))[0]


def entry_words(constraints: int) -> int:
    return mask_words(constraints) + 1


def preference_masks(preferences: np.ndarray) -> np.ndarray:
    """The constraints that prefer the positive candidate, then those that prefer the negative."""
    return np.hstack([pack(preferences > 0), pack(preferences < 0)]).view(np.uint64)


def comparison_entries(masks: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Rows for `Step.comparisons`: some `preference_masks`, each with its probability's bits."""
    return np.column_stack([masks, probabilities.view(np.uint64)])
