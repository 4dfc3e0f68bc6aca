"""Following the likeliest path into a failure, token by token."""

import itertools

import numpy as np

from jaxot.kernels.step import successors
from jaxot.markov.paths import likeliest_paths
from jaxot.model.harmony import preference
from jaxot.model.hierarchy import Hierarchy
from jaxot.present.parts.tableau import DrawnTableau
from jaxot.questions.chain import Chain
from jaxot.questions.explaining.blame import Blame, Share
from jaxot.questions.explaining.explanation import Failure, Move
from jaxot.questions.explaining.hazards import Hazard
from jaxot.questions.tableau import draw


class Tracer:
    """`final` is the chain's long-run distribution."""

    def __init__(
        self, chain: Chain, blame: Blame, final: np.ndarray, hazards: list[Hazard], *, refined: bool
    ) -> None:
        self._chain, self._blame, self._final, self._refined = chain, blame, final, refined
        self._paths = likeliest_paths(chain.matrix, chain.start, chain.long_run.flow.leaving)
        self._comparisons = chain.learner.comparisons(chain.contests, [chain.target])
        self._stuck = {c for each in hazards if each.kind == "never-demoted" for c in each.culprits}

    def failure(self, share: Share) -> Failure:
        chain, system, flow = self._chain, self._chain.system, self._chain.long_run.flow
        chances = self._paths.probability[share.states] * share.masses / self._final[share.states]
        state, leaf = (int(each[chances.argmax()]) for each in (share.states, share.leaves))
        path = self._paths.to(state)
        forms = {system.overt[row] for row in self._blame.winners(leaf)}
        is_cyclic, tableau, under = chain.long_run.cyclic[state], None, None
        if share.domination:
            right, wrong = self._blame.witnesses(leaf)[share.domination]
            tableau = self._tableau(state, {right: "target", wrong: "learner"}, self._refined)
            under = system.constraints[share.domination.under]
        return Failure(
            domination=share.domination and share.domination.describe(system.constraints),
            probability=float(share.masses.sum()),
            lacking=float(share.lacking),
            cycling=float(share.masses @ chain.long_run.cyclic[share.states]),
            states=len(np.unique(share.states)),
            start=chain.states[path[0]],
            path=tuple(itertools.starmap(self._move, itertools.pairwise(path))),
            path_probability=float(self._paths.probability[state]),
            cycle_size=int(flow.component_sizes[flow.component[state]]) if is_cyclic else 0,
            never_demoted=under if under in self._stuck else None,
            tableau=tableau,
            overgenerated=tuple(sorted(forms - chain.target.extension)),
            undergenerated=tuple(sorted(chain.target.extension - forms)),
        )

    def _move(self, before: int, after: int) -> Move:
        chain, system = self._chain, self._chain.system
        ranks, goal = chain.states.ranks[[before, after]]
        pairs = self._comparisons.pairs_of(ranks)
        preferences = preference(system.marks, pairs.positive, pairs.negative)
        device = chain.contests.workspace.device
        reached = successors(device, system, chain.learner.rule, ranks, preferences)
        likelihood = pairs.share * self._comparisons.tokens.weights[0, pairs.column]
        best = (likelihood * (reached == goal).all(axis=1)).argmax()
        positive = int(pairs.positive[best])
        negative = int(pairs.negative[best])
        was, now = (np.sign(each[:, None].astype(int) - each) for each in (ranks, goal))
        demoted = np.flatnonzero((now > was).any(axis=1))
        roles = {positive: "heard", negative: "learner"}
        return Move(
            token=system.overt[positive],
            parse=system.pair(positive),
            produced=system.labels[negative],
            demoted=tuple(system.constraints[c] for c in demoted),
            after=chain.states[after],
            probability=float(chain.matrix[before, after]),
            tableau=self._tableau(before, roles, chain.learner.variationist),
        )

    def _tableau(self, state: int, roles: dict[int, str], refined: bool) -> DrawnTableau:
        """The right and the wrong row; if `refined`, under a refinement that favours the wrong."""
        hierarchy = self._chain.states[state]
        right = next(iter(roles))
        wrong = list(roles)[-1]
        if refined:
            leanings = preference(self._chain.system.marks, right, wrong)
            ranks = np.argsort(np.lexsort(np.stack([leanings, hierarchy.ranks])))
            hierarchy = Hierarchy.of(hierarchy.constraints, ranks)
        return draw(self._chain.contests, hierarchy, roles)
