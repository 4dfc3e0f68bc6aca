"""The built-in systems."""

import re
from collections.abc import Callable
from functools import partial

from jaxot.model.system import System
from jaxot.systems.nasal import nasal_system
from jaxot.systems.stress import stress_system
from jaxot.systems.syllables import syllable_system

_STRESS = re.compile(r"stress:([0-9])-([0-9])(?:\+([0-9])-([0-9]))?")
BUILT_IN: dict[str, Callable[[], System]] = {
    "sim1": partial(nasal_system, "sim1", plural=False),
    "sim2": partial(nasal_system, "sim2", plural=True),
    "sim2-prose": partial(nasal_system, "sim2-prose", plural=True, every_cluster=True),
    "sim1-talk": partial(nasal_system, "sim1-talk", plural=False, surface_inputs=True),
    "sim2-talk": partial(nasal_system, "sim2-talk", plural=True, surface_inputs=True),
    "stress": stress_system,
    "cv": partial(syllable_system, name="cv"),
    "cv-surface": partial(syllable_system, surface_inputs=True, name="cv-surface"),
}


def built_in(name: str) -> System | None:
    """`stress:2-4+5-6` has all words of 2 to 4 syllables, and the all-light ones of 5 and 6."""
    if match := _STRESS.fullmatch(name):
        light = range(int(match[3]), int(match[4]) + 1) if match[3] else ()
        return stress_system(range(int(match[1]), int(match[2]) + 1), light)
    return BUILT_IN[name]() if name in BUILT_IN else None
