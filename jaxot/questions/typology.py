"""The factorial typology: the languages of all total rankings."""

import collections
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jaxot.base.arrays import blocks, bounds_of, csr
from jaxot.base.errors import JaxotError, unknown
from jaxot.model.system import System
from jaxot.model.target import Language
from jaxot.present import typology as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.request import Request
from jaxot.run.devices import DeviceLike
from jaxot.tables.languages import all_languages


def typology(
    system: System, *, max_memory: str | float | None = None, device: DeviceLike = "auto"
) -> "Typology":
    """Every language that some legal total ranking yields, with its number of rankings."""
    request = Request.checked(system, device=device, max_memory=max_memory)
    return Typology(system, all_languages(request.contests))


class Typology(Exported, Sequence[Language]):
    """A system's languages, by position or by name."""

    def __init__(self, system: System, languages: Sequence[Language]) -> None:
        self.system, self._languages = system, tuple(languages)

    def __len__(self) -> int:
        return len(self._languages)

    def __iter__(self) -> Iterator[Language]:
        return iter(self._languages)

    def __getitem__(self, key: int | str) -> Language:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not isinstance(key, str):
            return self._languages[key]
        if key not in self._by_name:
            raise unknown("language", key, self._by_name)
        return self._by_name[key]

    def sample(self, count: int, seed: int = 0) -> list[Language]:
        """Some of the languages, all equally likely, in their order here."""
        if not 1 <= count <= len(self) or seed < 0:
            raise JaxotError(f"A sample needs a seed from 0, and 1 to {len(self):,} languages.")
        chosen = np.random.default_rng(seed).choice(len(self), count, replace=False)
        return [self[position] for position in sorted(chosen.tolist())]

    @functools.cached_property
    def _by_name(self) -> dict[str, Language]:
        return {language.name: language for language in self}

    @functools.cached_property
    def contains(self) -> dict[str, tuple[str, ...]]:
        """For each language, the others whose extension is part or all of its own."""
        sharing = collections.defaultdict(list)
        for position, language in enumerate(self):
            sharing[language.extension].append(position)
        groups = sorted(sharing.values(), key=lambda group: len(self[group[0]].extension))
        within = _proper_subsets([self[group[0]].extension for group in groups])
        found = {}
        for group, subsets in zip(groups, within, strict=True):
            members = sorted(itertools.chain(group, *(groups[subset] for subset in subsets)))
            for position in group:
                found[position] = tuple(self[other].name for other in members if other != position)
        return {language.name: found[position] for position, language in enumerate(self)}

    def to_dict(self) -> dict[str, Any]:
        """The typology and its provenance, as `--json` prints them."""
        languages = [
            {
                "name": language.name,
                "rankings": language.rankings,
                "outputs": language.outputs,
                "candidates": language.candidates,
                "example": str(language.example),
                "contains": self.contains[language.name],
            }
            for language in self
        ]
        return {**self.system.provenance({}), "languages": languages}

    def tidy(self) -> Tidy:
        """One row for each language, input and winner."""
        return present.tidy(self)

    def blocks(self) -> list[Block]:
        return [present.table(self)]


def _proper_subsets(sets: list[frozenset[str]]) -> list[np.ndarray]:
    """For distinct sets in order of size, the positions of each one's proper subsets."""
    sizes = np.array([len(members) for members in sets])
    columns: dict[str, int] = {}
    indices = np.array([columns.setdefault(m, len(columns)) for members in sets for m in members])
    has = csr(bounds_of(sizes), indices, np.ones(len(indices), np.float32), len(columns))
    found = []
    for block in blocks(len(sets), (1 << 22) // max(len(sets), len(columns))):
        smaller = np.searchsorted(sizes, sizes[block][-1])
        shared = (has[:smaller] @ has[block].toarray().T).T
        inside = (shared == sizes[:smaller]) & (shared < sizes[block, None])
        found += map(np.flatnonzero, inside)
    return found
