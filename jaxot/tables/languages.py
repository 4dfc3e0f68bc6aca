"""The languages of rankings: of some, or of all."""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from jaxot.base.errors import OverBudgetError, TooLargeError
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.target import Language, Target
from jaxot.tables.census import census
from jaxot.tables.contests import Contests
from jaxot.tables.survivors import SurvivorGraph

MAX_PARTIAL_RANKINGS = 500_000


def all_languages(contests: Contests) -> list[Language]:
    """The factorial typology, in the order of the winners' rows."""
    system, graph = contests.system, _lexicon_graph(contests)
    graph.max_nodes = MAX_PARTIAL_RANKINGS
    try:
        nodes, counts, examples = census(graph)
    except OverBudgetError:
        raise TooLargeError(
            f"The typology of {system.name} is too large to list: it passes through over "
            f"{len(graph):,} partial rankings. Give targets with --target (a ranking, or `data`) "
            "or --targets, or narrow it with --fixed."
        ) from None
    named = _winners(graph, _leaves(graph, list(system.languages.values())))
    names = dict(zip(named[::-1], list(system.languages)[::-1], strict=True))
    winners, languages = _winners(graph, nodes), []
    for number, leaf in enumerate(sorted(range(len(nodes)), key=winners.__getitem__), 1):
        rows, name = winners[leaf], names.get(winners[leaf])
        example = (
            system.languages[name] if name else Hierarchy.of(system.constraints, examples[leaf])
        )
        languages.append(Language.of(name or f"L{number}", system, rows, example, counts[leaf]))
    return languages


def language_of(contests: Contests, ranking: Hierarchy, name: str | None = None) -> Language:
    """The language of a ranking. Without a name, the ranking itself is the target."""
    graph = _lexicon_graph(contests)
    (rows,) = _winners(graph, _leaves(graph, [ranking]))
    language = Language.of(name or str(ranking), contests.system, rows, ranking)
    return language if name else dataclasses.replace(language, ranking=ranking)


def adult_parses(
    contests: Contests, languages: Sequence[Language]
) -> dict[Target, set[int] | None]:
    """The rows that each language's rankings parse its forms as, or None where they disagree."""
    if not languages:
        return {}
    system, inputs = contests.system, len(contests.system.lexicon)
    forms = sorted(set().union(*(language.extension for language in languages)))
    groups = [*map(system.rows, system.lexicon.tolist()), *(system.parses[form] for form in forms)]
    graph = SurvivorGraph.of(contests, groups)
    own = graph.contests_at(_leaves(graph, [language.example for language in languages]))
    unranked = [not (each.ranking or each.name in system.languages) for each in languages]
    every = graph.contests_at(census(graph).nodes) if any(unranked) else own[:0]
    parses: dict[Target, set[int] | None] = {}
    for language, leaf, any_ranking in zip(languages, own, unranked, strict=True):
        heard = inputs + np.flatnonzero([form in language.extension for form in forms])
        alike = every[(every[:, :inputs] == leaf[:inputs]).all(axis=1)]
        disagree = any_ranking and (alike[:, heard] != leaf[heard]).any()
        parses[language] = None if disagree else set(contests.rows(leaf[heard])[0].tolist())
    return parses


def _lexicon_graph(contests: Contests) -> SurvivorGraph:
    return SurvivorGraph.of(contests, map(contests.system.rows, contests.system.lexicon.tolist()))


def _leaves(graph: SurvivorGraph, rankings: list[Hierarchy]) -> np.ndarray:
    if not rankings:
        return np.zeros(0, np.int32)
    return graph.outcomes(np.array([each.ranks for each in rankings]), refined=False).indices


def _winners(graph: SurvivorGraph, nodes: np.ndarray) -> list[tuple[int, ...]]:
    survivors = graph.survivors(nodes)
    rows, bounds = np.asarray(survivors.indices), np.asarray(survivors.indptr)
    return [tuple(rows[a:b].tolist()) for a, b in itertools.pairwise(bounds.tolist())]
