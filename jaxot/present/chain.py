"""A chain's states as a table and as tidy rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.base.text import counted
from jaxot.present import remarks
from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.questions.chain import Chain

_MOST_ROWS = 10


def table(chain: Chain) -> Table:
    """The states where learners are likeliest to end."""
    final = chain.distribution()
    likeliest = np.argsort(-final, kind="stable")[: min(_MOST_ROWS, np.count_nonzero(final))]
    learner = remarks.for_learner(chain.provenance["options"])
    title = f"{chain.target.name}: where learners end, {learner}"
    size = counted(len(chain.states), "state")
    note = f"The chain has {size}, and these are the likeliest to end in."
    header = [name.replace("_", " ") for name in _header(chain)]
    return Table(title, header, list(_rows(chain, final, likeliest.tolist())), note)


def tidy(chain: Chain) -> Tidy:
    rows = _rows(chain, chain.distribution(), range(len(chain.states)))
    return Tidy(_header(chain), rows, chain.provenance)


def _header(chain: Chain) -> list[str]:
    return ["state", "start", "long_run", *chain.success]


def _rows(chain: Chain, final: np.ndarray, states: Iterable[int]) -> Iterator[list[Any]]:
    columns = chain.start, final, *chain.success.values()
    return ([str(chain.states[k]), *(float(each[k]) for each in columns)] for k in states)
