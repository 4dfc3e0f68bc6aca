"""The sampler's tables: tableaux and parses, padded to dense tensors.

Lengths are rounded up, so that systems of similar size share compiled kernels.
"""

from collections.abc import Sequence

import numpy as np

from jaxot.base.device import padded
from jaxot.kernels.tableaux import WORD_BITS, Groups, Tables
from jaxot.tables.comparisons import Token
from jaxot.tables.contests import Contests


def dense_tables(contests: Contests, tokens: Sequence[Token]) -> Tables:
    """On the device."""
    system, rows = contests.system, rounded_up(len(contests.system.labels))
    sources = [list({system.input_of[row]: row for row in token}.values()) for token in tokens]
    widest = max(map(len, sources))
    contests.workspace.require(100 * len(tokens) * widest)
    filled = np.array([own + own[:1] * (widest - len(own)) for own in sources], np.int32)
    counts, padded_tokens = np.array(list(map(len, sources)), np.int32), rounded_up(len(tokens))
    put = contests.workspace.device.put
    return Tables(
        tableaux=_groups(contests, [system.rows(t) for t in range(len(system.inputs))]),
        parses=_groups(contests, tokens),
        marks=put(padded(_narrowest(system.marks), rows)),
        input_of=put(padded(system.input_of.astype(np.int32), rows)),
        form_of=put(padded(system.form_of, rows)),
        sources=put(padded(filled, padded_tokens)),
        source_counts=put(padded(counts, padded_tokens)),
    )


def rounded_up(count: int) -> int:
    return 1 << (count - 1).bit_length()


def _groups(contests: Contests, groups: Sequence[Sequence[int]]) -> Groups:
    """Rows that can never win are left out."""
    marks = _narrowest(contests.system.marks)
    rows, sizes = contests.rows(contests.open(groups))
    count, width = rounded_up(len(sizes)), int(sizes.max())
    width = width if width <= 2 else -(-width // 4) * 4
    contests.workspace.require(4 * count * width * marks[0].nbytes)
    real = np.arange(width) < sizes[:, None]
    members = np.zeros(real.shape, np.int32)
    members[real] = rows
    # Marks that a whole group shares decide nothing, and would only take bits.
    own, real = marks[members], real[..., None]
    own = (own - own.min(axis=1, keepdims=True, where=real, initial=own.max())) * real
    bits = np.array([int(most).bit_length() for most in own.max(axis=(0, 1))], np.int32)
    put = contests.workspace.device.put
    return Groups(
        marks=put(padded(own.transpose(0, 2, 1), count)),
        rows=put(padded(members, count)),
        sizes=put(padded(sizes.astype(np.int32), count)),
        bits=put(bits),
        total_bits=max(1, -(-int(bits.sum()) // WORD_BITS)) * WORD_BITS,
    )


def _narrowest(marks: np.ndarray) -> np.ndarray:
    return marks.astype(np.int8) if marks.max() < 128 else marks
