"""What tells one question from another, so that a saved answer is only ever given to its own."""

import hashlib
from typing import Any

import jax
import numpy as np

from jaxot.kernels.states import Layout
from jaxot.kernels.update import Demotion, UpdateRule
from jaxot.learners.learner import Learner
from jaxot.model.ranks import UNRANKED
from jaxot.model.target import Language, Target
from jaxot.run.checkpoint import digest


def of_target(learner: Learner, target: Target) -> dict[str, Any]:
    """A learner's name does not show what a user's class does, so that is asked of it."""
    tokens, (frequencies,) = learner.heard([target])
    heard = [[list(map(int, tokens[token])), p] for token, p in frequencies.items()]
    return {
        "target": target.name,
        "data": digest([*content_of(target), isinstance(target, Language)]),
        "heard": digest(heard),
    }


def content_of(target: Target) -> tuple[Any, ...]:
    """All that a result takes from its target."""
    return target.name, target.rows, target.frequencies, target.evidence.name, str(target.ranking)


def digest_of_rule(rule: UpdateRule, constraints: int) -> str:
    """It covers what the rule computes, so a rule whose code was edited has another."""
    if type(rule) is Demotion:
        return "demotion"
    vector = np.zeros(Layout.of(constraints).width, np.int32)
    with jax.enable_x64(True):
        traced = jax.make_jaxpr(rule.__call__)(vector, vector)
    return digest([str(traced), *(np.asarray(each).tolist() for each in traced.consts)])


def digest_of_states(ranks: np.ndarray, weights: np.ndarray) -> str:
    """The format pads rank vectors to a power of 2."""
    width = max(8, 1 << (ranks.shape[1] - 1).bit_length())
    ranks = np.pad(ranks, ((0, 0), (0, width - ranks.shape[1])), constant_values=UNRANKED)
    return hashlib.sha256(ranks.tobytes() + weights.round(15).tobytes()).hexdigest()
