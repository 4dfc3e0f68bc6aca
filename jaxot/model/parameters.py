"""A space of grammars that differ in binary parameters. It has nothing to do with OT."""

import functools
import hashlib
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxot._version import __version__
from jaxot.base.arrays import bounds_of, csr
from jaxot.base.errors import JaxotError, TooLargeError, unknown
from jaxot.model.parts import MIN_SHARE

MAX_PARAMETERS, MAX_GRAMMARS = 62, 65_536


class Grammar(NamedTuple):
    """One setting of the parameters, each 0 or 1, and the sentences of its language."""

    name: str
    settings: Sequence[int]
    sentences: Iterable[str] | Mapping[str, float]
    """They are said equally often, unless each has a frequency."""


class ParameterSpace:
    """Some or all settings of the parameters, each with its language."""

    def __init__(
        self, parameters: Sequence[str], grammars: Iterable[Grammar], *, name: str = "space"
    ) -> None:
        given = [Grammar(*each) for each in grammars]
        self.name, self.parameters = name, tuple(parameters)
        self.grammars = tuple(each.name for each in given)
        self._positions = _checked_names(self.parameters, self.grammars)
        self.settings = _checked_settings(self.parameters, given)
        """[grammar, parameter]"""
        languages = list(map(_frequencies, given))
        self.sentences = tuple(dict.fromkeys(itertools.chain.from_iterable(languages)))
        numbers = {sentence: number for number, sentence in enumerate(self.sentences)}
        columns = [np.fromiter(map(numbers.__getitem__, own), np.int32) for own in languages]
        self.shares = csr(
            bounds_of(list(map(len, languages))),
            np.concatenate(columns),
            np.concatenate(list(map(_shares, given, languages))),
            len(numbers),
        ).sorted_indices()
        """[grammar, sentence]: how often it is said. One that is never said has a stored 0."""
        self.has = csr(
            self.shares.indptr, self.shares.indices, np.ones(self.shares.nnz, bool), len(numbers)
        )
        """[grammar, sentence]"""

    def position(self, grammar: str) -> int:
        if grammar not in self._positions:
            raise unknown("grammar", grammar, self.grammars)
        return self._positions[grammar]

    def language(self, grammar: str) -> list[str]:
        """Its sentences."""
        return [self.sentences[number] for number in self.has[[self.position(grammar)]].indices]

    @functools.cached_property
    def language_of(self) -> np.ndarray:
        """For each grammar, the first that has the same sentences."""
        first: dict[bytes, int] = {}
        languages = np.split(self.has.indices, self.has.indptr[1:-1])
        return np.array([first.setdefault(own.tobytes(), g) for g, own in enumerate(languages)])

    @functools.cached_property
    def neighbours(self) -> np.ndarray:
        """[grammar, parameter]: the grammar with that one flipped, or itself if there is none."""
        bits = 1 << np.arange(len(self.parameters), dtype=np.int64)
        codes = self.settings @ bits
        order, flipped = np.argsort(codes), codes[:, None] ^ bits
        nearest = order.take(np.searchsorted(codes[order], flipped), mode="clip")
        return np.where(codes[nearest] == flipped, nearest, np.arange(len(codes))[:, None])

    @functools.cached_property
    def digest(self) -> str:
        """A SHA-256 of all that results depend on, whichever file the space came from."""
        digest = hashlib.sha256(json.dumps([self.grammars, self.sentences]).encode())
        for array in (self.settings, self.shares.indptr, self.shares.indices, self.shares.data):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def provenance(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "jaxot": __version__,
            "system": self.name,
            "digest": self.digest,
            "options": dict(options),
            "parameters": list(self.parameters),
            "grammars": list(self.grammars),
        }

    def __repr__(self) -> str:
        return (
            f"<ParameterSpace {self.name}: {len(self.parameters)} parameters, "
            f"{len(self.grammars):,} grammars, {len(self.sentences):,} sentences>"
        )


def _checked_names(parameters: Sequence[str], grammars: Sequence[str]) -> dict[str, int]:
    if len(parameters) > MAX_PARAMETERS or len(grammars) > MAX_GRAMMARS:
        raise TooLargeError(
            f"A space can have {MAX_PARAMETERS} parameters and {MAX_GRAMMARS:,} grammars, not "
            f"{len(parameters):,} and {len(grammars):,}."
        )
    if not parameters or len(grammars) < 2:
        raise JaxotError("A space needs at least one parameter and two grammars.")
    positions: dict[str, int] = {}
    for position, name in enumerate(grammars):
        if not (isinstance(name, str) and name) or positions.setdefault(name, position) != position:
            raise JaxotError(f"Each grammar needs a name of its own, not {name!r}.")
    return positions


def _checked_settings(parameters: Sequence[str], grammars: list[Grammar]) -> np.ndarray:
    owners: dict[tuple[int, ...], str] = {}
    for name, settings, _ in grammars:
        if len(settings) != len(parameters) or not set(settings) <= {0, 1}:
            raise JaxotError(
                f'The grammar "{name}" needs a 0 or a 1 for each of {len(parameters)} parameters.'
            )
        if (other := owners.setdefault(tuple(settings), name)) != name:
            raise JaxotError(f'The grammars "{other}" and "{name}" have the same settings.')
    return np.array(list(owners), bool)


def _frequencies(grammar: Grammar) -> Mapping[str, float]:
    if isinstance(grammar.sentences, str):
        raise JaxotError(f'The grammar "{grammar.name}" needs a list of sentences, not one text.')
    if isinstance(grammar.sentences, Mapping):
        return grammar.sentences
    # A set's order differs from run to run, and with it the rounding would.
    is_set = isinstance(grammar.sentences, set | frozenset)
    return dict.fromkeys(sorted(grammar.sentences) if is_set else grammar.sentences, 1.0)


def _shares(grammar: Grammar, frequencies: Mapping[str, float]) -> np.ndarray:
    counts = np.fromiter(frequencies.values(), float)
    if not (np.isfinite(counts).all() and (counts >= 0).all() and counts.any()):
        raise JaxotError(
            f'The grammar "{grammar.name}" needs frequencies from 0, and at least one sentence '
            "that is said."
        )
    shares = counts / counts.max()
    if shares[counts > 0].min() < MIN_SHARE:
        raise JaxotError(
            f'A sentence of "{grammar.name}" has less than {MIN_SHARE:g} of its tokens, too little '
            "to compute with. Give it more weight, or none."
        )
    return shares / shares.sum()
