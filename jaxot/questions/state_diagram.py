"""A chain as a state diagram, with dashed arrows for the final refinement."""

import itertools
from fractions import Fraction

import numpy as np
from scipy import sparse

from jaxot.base.errors import JaxotError
from jaxot.markov.limit import Limits
from jaxot.markov.paths import likeliest_paths
from jaxot.model.hierarchy import Hierarchies, format_strata
from jaxot.present.parts.diagram import Diagram
from jaxot.present.parts.graph import Arrow, Node
from jaxot.tables.scoring import profiles
from jaxot.tables.standards import Standards

MAX_DRAWN = 300


def state_diagram(
    states: Hierarchies,
    matrix: sparse.csr_array,
    start: np.ndarray,
    long_run: Limits,
    standards: Standards,
    max_states: int,
) -> Diagram:
    """A chain that is cut short has one more state than `states`, which is not drawn."""
    if not 1 <= max_states <= MAX_DRAWN:
        raise JaxotError(f"A diagram can show 1 to {MAX_DRAWN} states, not {max_states}.")
    shown = _likeliest_states(matrix, start, long_run, len(states), max_states)
    nodes = []
    for state in shown.tolist():
        kind = "trap" if long_run.flow.trapped[state] else "initial" if start[state] else "passing"
        nodes.append(Node(tuple(format_strata([each]) for each in states[state].strata), kind))
    moves = matrix[shown][:, shown].tocoo()
    steps = zip(moves.row.tolist(), moves.col.tolist(), moves.data.tolist(), strict=True)
    arrows = [Arrow(tail, head, _share(p)) for tail, head, p in steps if tail != head]

    (sinks,) = long_run.sinks[shown].nonzero()
    endings = profiles(standards, states.ranks[shown[sinks]]) if len(sinks) else []
    outcomes = sorted(set().union(*endings), key=lambda met: (-len(met), met))
    for sink, profile in zip(sinks.tolist(), endings, strict=True):
        for met, p in profile.items():
            arrows.append(Arrow(sink, len(nodes) + outcomes.index(met), _share(p), dashed=True))
    nodes += [Node(met or ("no criterion met",), "outcome") for met in outcomes]

    caption = (
        "Strata run from top to bottom. Blue: initial states. Orange: sinks and closed cycles.\n"
        "Solid arrows: one token (self-loops are left out). Dashed: the criteria met on halting."
    )
    if not all(endings):
        caption += "\nA sink without dashed arrows has too many refinements to count."
    if len(start) > len(states):
        caption += (
            f"\nOnly {len(shown)} states are shown, on the likeliest paths among the "
            f"{len(states):,} followed."
        )
    elif len(shown) < len(states):
        caption += (
            f"\nOnly {len(shown)} of {len(states):,} states are shown, on the likeliest paths."
        )
    return Diagram(nodes, arrows, caption)


def _likeliest_states(
    matrix: sparse.csr_array, start: np.ndarray, long_run: Limits, states: int, limit: int
) -> np.ndarray:
    if states <= limit:
        return np.arange(states)
    paths = likeliest_paths(matrix, start, long_run.flow.leaving)
    final = long_run.distribution(start)[:states]
    if not final.any():
        final = paths.probability[:states]
    ends = np.argsort(-final, kind="stable")[: min(limit, np.count_nonzero(final))]
    chosen: dict[int, None] = {}
    for path in map(paths.to, ends.tolist()):
        if len(chosen.keys() | path) <= limit or not chosen:
            chosen |= dict.fromkeys(path)
    return np.sort(list(itertools.islice(chosen, limit)))


def _share(probability: float) -> str:
    fraction = Fraction(probability).limit_denominator(64)
    return (
        str(fraction)
        if fraction > 0 and abs(fraction - probability) < 1e-12
        else f"{probability:.2g}"
    )
