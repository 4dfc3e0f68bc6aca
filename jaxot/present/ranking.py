"""The result of `rank` as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jaxot.model.hierarchy import format_strata
from jaxot.present.parts.blocks import Block, Paragraph
from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.questions.rank import Ranking


def blocks(ranking: Ranking) -> list[Block]:
    title = f"{ranking.system.name}: {ranking.options['method']} on {ranking.options['target']}"
    found: list[Block] = [Paragraph(f"{title}: no ranking was found.")]
    if ranking.hierarchy:
        rows = [[k, format_strata([each])] for k, each in enumerate(ranking.hierarchy.strata, 1)]
        found = [Table(title, ["stratum", "constraints"], rows)]
    if ranking.conflict:
        found.append(_conflict(ranking))
    if ranking.live:
        found.append(_live_hypotheses(ranking.live))
    return [*found, *map(Paragraph, ranking.notes)]


def tidy(ranking: Ranking) -> Tidy:
    rows = (
        [number, name, level]
        for number, hierarchy in enumerate(ranking.hierarchies, 1)
        for level, stratum in enumerate(hierarchy.strata, 1)
        for name in stratum
    )
    provenance = ranking.system.provenance(ranking.options)
    return Tidy(["hypothesis", "constraint", "stratum"], rows, provenance)


def _conflict(ranking: Ranking) -> Table:
    rows = [
        [pair[name] for name in ("input", "winner", "loser")]
        + [", ".join(pair[name]) for name in ("prefer_winner", "prefer_loser")]
        for pair in ranking.conflict
    ]
    header = ["input", "winner", "loser", "prefer the winner", "prefer the loser"]
    return Table("A minimal set of pairs that no ranking satisfies", header, rows)


def _live_hypotheses(live: list[int]) -> Table:
    changes = [[k, count] for k, count in enumerate(live, 1) if k == 1 or count != live[k - 2]]
    note = f"At most {max(live):,}; {live[-1]:,} after {len(live):,} tokens."
    return Table("Live hypotheses, whenever their number changed", ["token", "live"], changes, note)
