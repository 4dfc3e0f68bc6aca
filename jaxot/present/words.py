"""Which words matter, as a table and a figure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.base.text import counted
from jaxot.present import remarks
from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.present.parts.figures import Picture
    from jaxot.questions.words import Words

_MOST_DRAWN = 30


def table(words: Words) -> Table:
    options, best = words.options, words.best
    tokens = counted(options["steps"], "token")
    rows = [
        [name, share, f"{after:+z.4f}", f"{limit:+z.4f}", better]
        for name, share, after, limit, better in sorted(
            _rows(words), key=lambda row: -round(row[2], 9)
        )
    ]
    found = "Others may do as well." if best.converged else "The search was still improving."
    notes = [
        f"Success is {words.after_steps.success:.4f} after {tokens}, and "
        f"{words.limit.success:.4f} in the limit.",
        "The signed figures are its derivatives, by each word's share.",
        "They tell the effect of changes that are small beside that share.",
        f"With the best shares that were found, it is {best.success:.4f} after {tokens}. {found}",
        *words.setting,
    ]
    title = (
        f"{words.target.name}: how {options['criterion']} success depends on each word, "
        f"{remarks.for_learner(options)}"
    )
    header = ["word", "share", f"after {tokens}", "in the limit", "best share"]
    return Table(title, header, rows, "\n".join(notes))


def tidy(words: Words) -> Tidy:
    header = ["word", "share", "derivative_after_steps", "derivative_in_limit", "best_share"]
    totals = {
        "success_after_steps": words.after_steps.success,
        "success_in_limit": words.limit.success,
        "best_success": words.best.success,
        "best_converged": words.best.converged,
    }
    rows = ([*row, *totals.values()] for row in _rows(words))
    return Tidy([*header, *totals], rows, words.target.system.provenance(words.options))


def plot(words: Words) -> Picture:
    from jaxot.present.parts.charts import plot_bars

    after, tokens = words.after_steps.derivatives, counted(words.options["steps"], "token")
    weight = np.maximum(
        abs(after) / (abs(after).max() or 1), words.best.shares / words.best.shares.max()
    )
    shown = np.argsort(-weight, kind="stable")[:_MOST_DRAWN]
    shown = shown[np.argsort(-after[shown].round(9), kind="stable")]
    groups = {
        f"Derivative of {words.options['criterion']} success": {
            f"after {tokens}": after[shown],
            "in the limit": words.limit.derivatives[shown],
        },
        "Share of the tokens": {
            f"the target's: success {words.after_steps.success:.2f}": words.shares[shown],
            f"the best found: success {words.best.success:.2f}": words.best.shares[shown],
        },
    }
    scope = (
        f"The {len(shown)} that matter most, of {len(after):,}" if len(shown) < len(after) else ""
    )
    names = [words.target.system.spelled(words.words[word]) for word in shown]
    return plot_bars(groups, names, scope, probabilities=False)


def _rows(words: Words) -> list[tuple[Any, ...]]:
    columns = (
        words.shares,
        words.after_steps.derivatives,
        words.limit.derivatives,
        words.best.shares,
    )
    return list(zip(words.words, *(column.tolist() for column in columns), strict=True))
