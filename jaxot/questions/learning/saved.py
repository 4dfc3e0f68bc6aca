"""The results of `learn` in a checkpoint."""

import hashlib
import json

import numpy as np

from jaxot.base.files import PathLike
from jaxot.model.ranks import UNRANKED
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions.learning.results import Result
from jaxot.questions.learning.solving import Job
from jaxot.run.checkpoint import Checkpoint


class SavedResults:
    def __init__(self, folder: PathLike, system: System, job: Job) -> None:
        run = {
            "learner": job.learner.name,
            "initial": _digest_of_states(job.initial, job.weights),
            "steps": job.steps,
            "judge": job.judge,
            "tolerance": job.tolerance,
            "system": system.digest,
            "criteria": job.criteria,
            "per_initial": job.per_initial,
        }
        self._checkpoint = Checkpoint(folder, run)

    def get(self, target: Target) -> Result | None:
        return self._checkpoint.get(_key_of(target), lambda found: Result.from_dict(target, found))

    def put(self, result: Result) -> None:
        self._checkpoint.put(_key_of(result.target), result.to_dict())


def _key_of(target: Target) -> str:
    """A name for all that a result takes from its target."""
    content = (
        target.name,
        target.rows,
        target.frequencies,
        target.evidence.name,
        str(target.ranking),
    )
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _digest_of_states(ranks: np.ndarray, weights: np.ndarray) -> str:
    """The format pads rank vectors to a power of 2."""
    width = max(8, 1 << (ranks.shape[1] - 1).bit_length())
    ranks = np.pad(ranks, ((0, 0), (0, width - ranks.shape[1])), constant_values=UNRANKED)
    return hashlib.sha256(ranks.tobytes() + weights.round(15).tobytes()).hexdigest()
