"""The results of `learn` in a checkpoint."""

import json
import logging
from typing import Any

from jaxot.base.files import PathLike
from jaxot.model.system import System
from jaxot.model.target import Language, Target
from jaxot.questions import identity
from jaxot.questions.learning.results import Result
from jaxot.questions.learning.solving import Job
from jaxot.run.checkpoint import Checkpoint, digest, reading


class SavedResults:
    def __init__(self, folder: PathLike, system: System, job: Job) -> None:
        run = {
            "learner": job.learner.name,
            "initial": identity.digest_of_states(job.initial, job.weights),
            "steps": job.steps,
            "judge": job.judge,
            "tolerance": job.tolerance,
            "system": system.digest,
            "criteria": job.criteria,
            "per_initial": job.per_initial,
        }
        self._checkpoint, self._job = Checkpoint(folder, run), job
        self._rule = identity.digest_of_rule(job.learner.rule, len(system.constraints))

    def among(self, targets: list[Target]) -> dict[Target, Result]:
        """The results that are there. If any is not, the folder must be able to take it."""
        found, outdated = {}, 0
        for target in targets:
            if fields := self._checkpoint.get(self._question(target)):
                found[target] = Result.from_dict(target, fields)
            elif result := self._of_version_1(target):
                if isinstance(target, Language):
                    found[target] = result
                else:
                    outdated += 1
        if outdated:
            logging.getLogger("jaxot").warning(
                "The checkpoint's results for data are computed again: its version judged only "
                "the observed inputs, and did not ask whether any ranking gives the data."
            )
        if len(found) < len(targets):
            self._checkpoint.check_writable()
        return found

    def put(self, result: Result) -> None:
        self._checkpoint.put(self._question(result.target), result.to_dict())

    def _question(self, target: Target) -> dict[str, Any]:
        return identity.of_target(self._job.learner, target) | {"rule": self._rule}

    def _of_version_1(self, target: Target) -> Result | None:
        """Such a file holds the bare result, and only its folder's `run.json` vouches for it."""
        path = self._checkpoint.path(digest(identity.content_of(target)))
        if self._checkpoint.version != 1 or not path.exists():
            return None
        with reading(path):
            result = Result.from_dict(target, fields := json.loads(path.read_bytes()))
            lengths = {len(curve) for curve in result.curve.values()}
            if fields["target"] != target.name or lengths - {self._job.steps + 1}:
                raise ValueError("It answers another question.")
        return result
