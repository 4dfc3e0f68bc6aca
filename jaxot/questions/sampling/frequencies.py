"""How closely learners reproduce the frequencies of data that vary.

The match is 1 less the total variation: the sum over tokens of the lesser of two frequencies, the
learner's and the data's. With the learner's taken from a sample, that sum is too low on average.
If one half of the sample says which is the lesser, and the other half measures it, the sum is too
high on average. So the two enclose the truth.
"""

import numpy as np

from jaxot.model.target import Target
from jaxot.questions.sampling.population import Population
from jaxot.tables.survivors import SurvivorGraph

MATCHED_LEARNERS, _UTTERANCES = 200, 2000


def frequency_matches(
    population: Population, target: Target, states: np.ndarray, keys: np.ndarray
) -> list[tuple[float, float]]:
    """For each learner, an estimate that tends to be low, and one that tends to be high.

    The learner speaks each input as often as the data do, or else as the lexicon does.
    """
    contests, system, observed = population.contests, target.system, target.probabilities
    inputs, weights = list(target.observed_inputs), target.input_shares

    def frequencies(graph: SurvivorGraph, leaves: np.ndarray) -> np.ndarray:
        distinct, counts = np.unique(leaves, return_counts=True)
        rows, ties = contests.rows(graph.contests_at(distinct).ravel())
        shares = (np.outer(counts / len(leaves), weights[inputs]).ravel() / ties).repeat(ties)
        return np.bincount(target.token_of[rows] + 1, shares, len(target.rows) + 1)[1:]

    graph, matches = None, []
    count = _UTTERANCES if population.plan.learner.is_random else 2
    for state, key in zip(states, keys, strict=True):
        contests.workspace.pause()
        if graph is None or graph.nbytes > contests.workspace.budget.host // 4:
            graph = SurvivorGraph.of(contests, map(system.rows, inputs))
        leaves = graph.outcomes(population.speak(state, key, count), refined=False).indices
        halves = np.array([frequencies(graph, half) for half in np.split(leaves, 2)])
        low = np.minimum(halves.mean(axis=0), observed).sum()
        high = np.where(halves < observed, halves[::-1], observed).mean(axis=0).sum()
        matches.append((float(low), float(high)))
    return matches
