"""Atlases of format version 1, whose figures for targets given as data may be wrong.

That version took an extension over the observed inputs alone, and judged data that no ranking
gives. Its other figures stand.
"""

import dataclasses
import re

import numpy as np

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike
from jaxot.base.text import listed
from jaxot.questions.atlases.atlas import Atlas, least_success
from jaxot.questions.request import Request
from jaxot.tables.standards import Standards


def without_outdated(atlas: Atlas, path: PathLike) -> Atlas:
    """The atlas of the targets whose figures still hold. It names the others."""
    kept = [t for t, name in enumerate(atlas.targets) if _still_holds(atlas, name)]
    if len(kept) == len(atlas.targets):
        return atlas
    outdated = [name for t, name in enumerate(atlas.targets) if t not in kept]
    reason = (
        f"{path} has format version 1, which judged data on their observed inputs alone, even if "
        f"no ranking gave them. Its figures for {listed(outdated)} may be wrong"
    )
    if not kept or atlas.success is None:
        raise JaxotError(f"{reason}. Make the atlas again.")
    success, targets = atlas.success[kept], tuple(atlas.targets[t] for t in kept)
    learned = success >= least_success(atlas.options, atlas.error)
    sets = atlas.sets
    return dataclasses.replace(
        atlas,
        targets=targets,
        success=success,
        tokens_to_halt=None if atlas.tokens_to_halt is None else atlas.tokens_to_halt[kept],
        learns=np.packbits(learned, axis=0, bitorder="little"),
        learnable=learned.sum(axis=0),
        mean=success.mean(axis=0),
        by_target=atlas.by_target[kept],
        sets=sets and dataclasses.replace(sets, targets=targets, success=sets.success[:, kept]),
        withheld=f"{reason}, and are left out. Make the atlas again to have them.",
    )


def _still_holds(atlas: Atlas, name: str) -> bool:
    """The file has its system's own data, but only the names of other targets."""
    system, criterion = atlas.system, atlas.options["criterion"]
    is_language = name in system.languages or re.fullmatch(r"L[0-9]+|.* >> .*", name)
    if is_language or criterion == "functional":
        return True
    if name != "data" or not system.frequencies.any():
        return False
    request = Request.checked(system, "data")
    standards = Standards(request.contests, request.targets, [criterion], atlas.options["judge"])
    is_whole = set(request.target.base) == set(request.target.observed_inputs)
    return standards.is_judged((0, criterion)) and (is_whole or criterion == "interpretive")
