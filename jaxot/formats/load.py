"""Loading a system from its name or its file, with what a file cannot say declared beside it."""

import itertools
import logging
import os
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from jaxot.base.errors import JaxotError, unknown
from jaxot.base.files import PathLike
from jaxot.formats import praat
from jaxot.formats.apriori import read_apriori
from jaxot.formats.grid import read_grid
from jaxot.formats.overt import OvertForms
from jaxot.formats.source import Source
from jaxot.model.hierarchy import parse_strata
from jaxot.model.system import System
from jaxot.systems import BUILT_IN, built_in

_log = logging.getLogger("jaxot")


def load(
    source: PathLike,
    *,
    faithfulness: Iterable[str] = (),
    weights: Mapping[str, float] | None = None,
    fixed: Iterable[str] = (),
    apriori: PathLike | None = None,
    overt: str | None = None,
) -> System:
    """A built-in system by its name, or a file of tableaux.

    Args:
        faithfulness: the faithfulness constraints. They replace those of a built-in system.
        weights: lexicon weights by input; the other inputs keep theirs.
        fixed: rankings that always hold, such as `"A >> {B, C}"`, added to the file's own.
        apriori: an OTSoft file of a-priori rankings, added likewise.
        overt: a regular expression whose first group picks the overt form out of a label.
    """
    system = built_in(source) if isinstance(source, str) else None
    if system and overt:
        raise JaxotError(f"{source} is built in, and has its own overt forms.")
    if system is None:
        system = _read(Path(source), OvertForms(overt), warn_of_apriori=apriori is None)
    changes = {}
    pairs = read_apriori(Source(apriori), system) if apriori is not None else []
    for text in [fixed] if isinstance(fixed, str) else fixed:
        if len(strata := parse_strata(text)) < 2:
            raise JaxotError(f"'{text}' fixes no ranking. Write it as A >> B.")
        for higher, lower in itertools.pairwise(strata):
            pairs += itertools.product(higher, lower)
    if pairs:
        order = system.partial_order(pairs)
        legal = {n: str(r) for n, r in system.languages.items() if r.respects(order)}
        changes |= {"fixed": [*system.fixed_pairs, *pairs], "languages": legal}
    if faithfulness:
        changes["faithfulness"] = faithfulness
    if weights:
        weights = {unicodedata.normalize("NFC", base): w for base, w in weights.items()}
        for base in weights.keys() - set(system.inputs):
            raise unknown("input", base, system.inputs)
        named = zip(system.inputs, system.tableaux, strict=True)
        changes["tableaux"] = [t._replace(weight=weights.get(base, t.weight)) for base, t in named]
    return system.replace(**changes) if changes else system


def _read(path: Path, overt: OvertForms, *, warn_of_apriori: bool) -> System:
    if not (path.suffix or os.path.exists(path)):  # noqa: PTH110 (never raises)
        raise unknown("file or built-in system", path, BUILT_IN)
    source = Source(path)
    kind = praat.kind_of(source)
    if kind not in (None, "OTGrammar"):
        raise source.error(
            None, f"a Praat {kind} holds no tableaux. Distributions go with --targets."
        )
    system = praat.read_grammar(source, overt) if kind else read_grid(source, overt)
    for ending in (".apriori.txt", "Apriori.txt", "apriori.txt") if warn_of_apriori else ():
        if os.path.isfile(beside := source.path.with_name(source.path.stem + ending)):  # noqa: PTH113
            _log.warning("The rankings in %s are not used. To use them, add --apriori.", beside)
            break
    return system
