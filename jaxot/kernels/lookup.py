"""Looking a state up: a walk down its strata, through a frozen table of questions and answers.

A *behaviour* is what the strata so far have decided, with the constraints that can still matter.
The question (behaviour, next stratum) is answered by the next behaviour. Once no constraint can
matter, the question (behaviour, target) is answered by a span of some other table: the state's
comparisons for the step, or its success for the judge.

Questions and answers are 32-bit halves: a behaviour and a mask, or a span's start and length.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Int, UInt32, UInt64

from jaxot.base.compiling import kernel
from jaxot.base.lanes import apart, chosen_first, for_blocks, gather, positions, read, write
from jaxot.kernels.states import Layout
from jaxot.kernels.vectors import each, fields, fold, halves, joined, packed
from jaxot.markov.hashing import EMPTY, KeyTable, holds, slot_of
from jaxot.markov.queue import Batch, Found
from jaxot.model.ranks import UNRANKED, mask_words


class Frozen(NamedTuple):
    layout: Layout
    questions: KeyTable
    answers: UInt64[Array, "question word"]
    roots: UInt64[Array | np.ndarray, "target word"]
    """Each target's behaviour before any stratum."""
    by_target: Bool[Array, ""] | np.bool
    """If not, the last question is the same for all targets."""


class Walk(NamedTuple):
    answer: UInt64[Array, " word"]
    """The last one."""
    question: UInt64[Array, " word"]
    attempt: Int[Array, ""]
    """How many slots the current question has tried."""
    finished: Bool[Array, ""]
    stalled: Bool[Array, ""]
    """Whether the table lacks the current question."""


def highest_stratum(
    ranks: UInt32[Array, " constraint"], among: UInt32[Array, " word"]
) -> UInt32[Array, " word"]:
    """The mask of the highest-ranked constraints among some."""
    members = fields(among, len(ranks), bits=1)
    ranks = each(lambda rank, member: jnp.where(member > 0, rank, UNRANKED), ranks, members)
    level = jnp.minimum(fold(jnp.minimum, ranks), UNRANKED - 1)
    return packed(each(lambda rank: rank == level, ranks), bits=1)


def is_class(answer: UInt64[Array, " word"]) -> Bool[Array, ""]:
    """Whether no constraint can change this behaviour any more."""
    return fold(jnp.bitwise_or, halves(answer)[1:]) == 0


def next_question(table: Frozen, key: Array, answer: Array) -> UInt64[Array, " word"]:
    layout, parts = table.layout, halves(answer)
    stratum = highest_stratum(layout.ranks(key), parts[1 : 1 + mask_words(layout.width)])
    first_word = jnp.where(
        is_class(answer), jnp.where(table.by_target, layout.target(key), 0), stratum[0]
    )
    return joined(jnp.concatenate([parts[:1], first_word[None], stratum[1:]]))


def try_slot(table: Frozen, key: UInt64[Array, " word"], walk: Walk) -> Walk:
    """One probe of the hash table, after which the walk moves on, tries again or stalls."""
    question = apart(next_question(table, key, walk.answer))
    slot = apart(slot_of(table.questions, question, walk.attempt))
    number = apart(gather(table.questions.slots, slot))
    walking = ~(walk.finished | walk.stalled)
    answered = apart(walking & holds(table.questions, number, question))
    answer = gather(table.answers, jnp.where(answered, number, 0))
    return Walk(
        jnp.where(answered, answer, walk.answer),
        question,
        jnp.where(answered, 0, walk.attempt + 1),
        walk.finished | (answered & is_class(walk.answer)),
        walk.stalled | (walking & (number == EMPTY)),
    )


@kernel(donate=["staying", "found", "questions"])
def look_up(
    table: Frozen,
    batch: Batch,
    count: Array,
    staying: Batch,
    found: Found,
    questions: Array,
    *,
    lanes: int,
) -> tuple[Batch, Found, Array, Array]:
    """Copy the states that the table answers to `found`, and the others to `staying`.

    Each of those gets its open question. Last come the numbers of states that were found, of those
    that stay, and of entries in all spans.
    """

    def walk_block(start: Array, carry: tuple[Batch, Found, Array, tuple]) -> tuple:
        staying, found, questions, (finished, stalled, entries) = carry
        states = read(batch.states, start, lanes)
        keys = read(batch.keys, start, lanes)
        live = positions(start, lanes) < count
        roots = gather(
            jnp.asarray(table.roots), jnp.where(live, jax.vmap(table.layout.target)(keys), 0)
        )
        walks = lax.while_loop(
            lambda walks: ~(walks.finished | walks.stalled).all(),
            lambda walks: jax.vmap(try_slot, (None, 0, 0))(table, keys, walks),
            Walk(roots, roots, jnp.zeros(lanes, jnp.int32), jnp.zeros(lanes, bool), ~live),
        )

        chosen, more_finished = chosen_first(walks.finished)
        first, length = jax.vmap(halves, out_axes=1)(gather(walks.answer, chosen))[:2].astype(
            jnp.int32
        )
        length = jnp.where(positions(0, lanes) < more_finished, length, 0)
        before = entries.astype(jnp.int32) + length.cumsum(dtype=jnp.int32) - length
        new = Found(gather(states, chosen), gather(keys, chosen), first, before)
        found = jax.tree.map(lambda old, new: write(old, finished, new), found, new)

        chosen, more_stalled = chosen_first(walks.stalled & live)
        new = Batch(gather(states, chosen), gather(keys, chosen))
        staying = jax.tree.map(lambda old, new: write(old, stalled, new), staying, new)
        asked = gather(walks.question, chosen)
        counts = (
            finished + more_finished,
            stalled + more_stalled,
            entries + length.sum(dtype=jnp.int64),
        )
        return staying, found, write(questions, stalled, asked), counts

    nothing = jnp.int32(0), jnp.int32(0), jnp.int64(0)
    start = staying, found, questions, nothing
    staying, found, questions, counts = for_blocks(count, lanes, walk_block, start)
    return staying, found, questions, jnp.stack(counts)
