"""Questions about a learner's history by brute force: the chain is joined with a memory."""

from collections import defaultdict

import numpy as np
from oracle import Oracle


class History:
    """The oracle's chain for one language, with what each of its states gets right."""

    def __init__(self, system, adult, initial, learner, judge="refined"):
        self.oracle = oracle = Oracle(system)
        self.language = oracle.language(adult)
        self.start = dict.fromkeys(initial, 1 / len(initial))
        self.moves = oracle.chain(oracle.tokens(self.language), initial, learner)
        self.right = {state: self._right(state, judge) for state in self.moves}
        self.stage = {
            s: tuple(i for i, p in enumerate(own) if p == 1) for s, own in self.right.items()
        }

    def _right(self, state, judge):
        oracle = self.oracle
        grammars = oracle.refinements(state) if judge == "refined" else [state]
        return [
            sum(set(oracle.best(g, oracle.rivals[i])) == wanted for g in grammars) / len(grammars)
            for i in oracle.weights
            for wanted in [{row for row in self.language if row[0] == i}]
        ]

    def joined(self, remember):
        """The pairs of a state and a memory, which starts as None; their matrix; their start."""
        pairs = [(state, remember(None, state)) for state in self.start]
        numbers, cells = {pair: k for k, pair in enumerate(pairs)}, defaultdict(float)
        for state, memory in pairs:
            for successor, p in self.moves[state].items():
                later = successor, memory if successor == state else remember(memory, successor)
                if later not in numbers:
                    numbers[later] = len(pairs)
                    pairs.append(later)
                cells[numbers[state, memory], numbers[later]] += float(p)
        matrix = np.zeros((len(pairs), len(pairs)))
        matrix[tuple(np.transpose(list(cells)))] = list(cells.values())
        return pairs, matrix, np.pad(list(self.start.values()), (0, len(pairs) - len(self.start)))

    def in_the_end(self, remember):
        """{memory: its long-run probability}"""
        pairs, matrix, start = self.joined(remember)
        found = defaultdict(float)
        for (_, memory), p in zip(pairs, start @ long_run(matrix), strict=True):
            found[memory] += p
        return {memory: p for memory, p in found.items() if p > 1e-20}

    def orders(self):
        def remember(order, state):
            new = tuple(i for i in self.stage[state] if all(i not in step for step in order or ()))
            return (new,) if order is None else (*order, new) if new else order

        return self.in_the_end(remember)

    def visited(self, stage):
        return self.in_the_end(lambda seen, state: seen or self.stage[state] == stage).get(True, 0)

    def lost(self, i):
        def remember(memory, state):
            if memory == "lost" or (memory == "mastered" and i not in self.stage[state]):
                return "lost"
            return "mastered" if i in self.stage[state] else "not yet"

        return self.in_the_end(remember).get("lost", 0)

    def first_stay(self, stage):
        """{the stage after it: its probability}, and the mean length of those that end."""

        def remember(memory, state):
            if memory is None or memory == "in":
                return "in" if self.stage[state] == stage else memory and self.stage[state]
            return memory

        pairs, matrix, start = self.joined(remember)
        ends = long_run(matrix) @ [isinstance(memory, tuple) for _, memory in pairs]
        counted = np.array([memory in (None, "in") for _, memory in pairs]) & (ends > 1e-20)
        time = np.linalg.solve(
            np.eye(len(pairs)) - (matrix * counted[:, None]).T * counted[:, None], start
        )
        spent = time @ (ends * counted * [memory == "in" for _, memory in pairs])
        following = {m: p for m, p in self.in_the_end(remember).items() if isinstance(m, tuple)}
        return following, spent / sum(following.values()) if following else None

    def follows(self, stages):
        """The probability of passing through just these stages, and staying in the last."""

        def remember(place, state):
            place = -1 if place is None else place
            if place == "astray" or (place >= 0 and self.stage[state] == stages[place]):
                return place
            return place + 1 if [self.stage[state]] == stages[place + 1 : place + 2] else "astray"

        return self.in_the_end(remember).get(len(stages) - 1, 0)


def long_run(matrix):
    """Staying put half of the time changes no long-run share, and ends any oscillation."""
    power = (matrix + np.eye(len(matrix))) / 2
    for _ in range(24):
        power = power @ power
        power /= power.sum(axis=1, keepdims=True)
    return power
