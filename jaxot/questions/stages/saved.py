"""The results of `stages` in a checkpoint."""

from typing import Any

import jax
import numpy as np

from jaxot.base.files import PathLike
from jaxot.markov.halting import Updates
from jaxot.markov.routes import Route, Routes
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions import identity
from jaxot.questions.stages.acquisition import Acquisition, Sampling
from jaxot.questions.stages.mastery import Stage
from jaxot.questions.stages.solving import Job
from jaxot.run.checkpoint import Checkpoint

_ARRAYS = ("tableaux", "right", "limit", "right_with_noise", "before", "mastered", "first", "lost")
_PLAIN = ("halting", "tokens_tried", "states", "exact", "error", "conflict")
_NESTED = ("groups", "stages", "sequences", "orders", "updates", "quantiles", "sampling")


class SavedStages:
    def __init__(self, folder: PathLike, system: System, job: Job) -> None:
        run = {
            "command": "stages",
            "learner": job.learner.name,
            "initial": identity.digest_of_states(job.initial, job.weights),
            "system": system.digest,
        }
        options = ("steps", "judge", "top", "tolerance", "learners", "seed")
        self._checkpoint = Checkpoint(folder, run | {name: getattr(job, name) for name in options})
        self._rule = identity.digest_of_rule(job.learner.parser.rule, len(system.constraints))

    def among(self, job: Job, targets: list[Target]) -> dict[Target, Acquisition]:
        """The results that are there. If any is not, the folder must be able to take it."""
        stored = {target: self._checkpoint.get(self._question(job, target)) for target in targets}
        if None in stored.values():
            self._checkpoint.check_writable()
        return {target: _restored(target, fields) for target, fields in stored.items() if fields}

    def put(self, job: Job, found: Acquisition) -> None:
        fields = {name: getattr(found, name) for name in (*_PLAIN, *_NESTED)}
        fields |= {name: np.asarray(getattr(found, name)).tolist() for name in _ARRAYS}
        self._checkpoint.put(self._question(job, found.target), fields)

    def _question(self, job: Job, target: Target) -> dict[str, Any]:
        """`job` may start from just one of the run's initial states. A GLA's name is rounded."""
        own = {"rule": self._rule, "start": identity.digest_of_states(job.initial, job.weights)}
        numbers = [leaf for leaf in jax.tree.leaves(job.learner) if isinstance(leaf, float)]
        return identity.of_target(job.learner.parser, target) | own | {"settings": numbers}


def _restored(target: Target, fields: dict[str, Any]) -> Acquisition:
    """JSON has made lists of tuples, and text of keys."""

    def stage(mastered: list[int], *figures: Any) -> Stage:
        found = Stage(tuple(mastered), *figures)
        following = {int(later): share for later, share in found.following.items()}
        says = {int(i): outputs for i, outputs in found.says.items()}
        return found._replace(following=following, says=says)

    (sequences, other_sequences), (orders, other_orders) = fields["sequences"], fields["orders"]
    arrays: dict[str, Any] = {
        name: None if fields[name] is None else np.array(fields[name]) for name in _ARRAYS
    }
    return Acquisition(
        target,
        groups=list(map(tuple, fields["groups"])),
        stages=[stage(*each) for each in fields["stages"]],
        sequences=Routes([Route(tuple(own), p) for own, p in sequences], other_sequences),
        orders=Routes([Route(tuple(map(tuple, own)), p) for own, p in orders], other_orders),
        updates=Updates(*fields["updates"]),
        quantiles={float(share): tokens for share, tokens in fields["quantiles"].items()},
        sampling=fields["sampling"] and Sampling(*fields["sampling"]),
        **arrays,
        **{name: fields[name] for name in _PLAIN},
    )
