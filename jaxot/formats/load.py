"""Loading a system from its name or its file, with what a file cannot say declared beside it."""

import contextlib
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from jaxot.base.errors import JaxotError, unknown
from jaxot.base.files import PathLike
from jaxot.base.text import listed
from jaxot.formats.apriori import apriori_paths, read_apriori
from jaxot.formats.overt import OvertForms
from jaxot.formats.praat import jarosz, objects
from jaxot.formats.reading import Reading
from jaxot.formats.source import Source
from jaxot.formats.tables.tableaux import read_tableaux
from jaxot.model.hierarchy import fixed_pairs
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
    columns: Mapping[str, str] | None = None,
) -> System:
    """A built-in system by its name, or a file of tableaux.

    Args:
        faithfulness: the faithfulness constraints, by name or as `re:PATTERN`. They replace the
            system's own.
        weights: lexicon weights by input; the other inputs keep theirs.
        fixed: rankings that always hold, such as `"A >> {B, C}"`, added to the file's own.
        apriori: an OTSoft file of a-priori rankings, added likewise.
        overt: a regular expression whose first group picks the overt form out of a label.
        columns: roles for a table's columns, by heading or by number, as in `{"N": "frequency"}`.
    """
    system, reading = read_system(source, overt, columns or {}, notice_apriori=apriori is None)
    reading.tell()
    return with_declarations(system, faithfulness, weights, fixed, apriori)


def read_system(
    name: PathLike, overt: str | None, columns: Mapping[str, str], *, notice_apriori: bool
) -> tuple[System, Reading]:
    if isinstance(name, str) and (system := built_in(name)):
        if overt or columns:
            raise JaxotError(f"{name} is built in. It has its own overt forms, and no columns.")
        return system, Reading(name, layout="built in")
    if not (Path(name).suffix or "#" in str(name) or os.path.exists(name)):  # noqa: PTH110 (never raises)
        raise unknown("file or built-in system", name, BUILT_IN)
    source, forms = Source(name), OvertForms(overt)
    if jarosz.is_grammar(source):
        source.require_no_columns(columns)
        system = jarosz.read_grammar(source, forms)
    elif objects.is_praat(source):
        source.require_no_columns(columns)
        system = objects.system_in(source, forms)
    else:
        system = read_tableaux(source, source.grid(), forms, columns)
    if notice_apriori:
        _notice_apriori(source, system)
    return system, source.reading


def with_declarations(
    system: System,
    faithfulness: Iterable[str] = (),
    weights: Mapping[str, float] | None = None,
    fixed: Iterable[str] = (),
    apriori: PathLike | None = None,
) -> System:
    changes = {}
    pairs = read_apriori(Source(apriori), system) if apriori is not None else []
    for text in [fixed] if isinstance(fixed, str) else fixed:
        pairs += fixed_pairs(text)
    if pairs:
        order = system.partial_order(pairs)
        legal = {n: str(r) for n, r in system.languages.items() if r.respects(order)}
        changes |= {"fixed": [*system.fixed_pairs, *pairs], "languages": legal}
    if faithfulness:
        given = [faithfulness] if isinstance(faithfulness, str) else faithfulness
        changes["faithfulness"] = [name for text in given for name in _constraints(system, text)]
    if weights:
        weights = {unicodedata.normalize("NFC", base): w for base, w in weights.items()}
        for base in weights.keys() - set(system.inputs):
            raise unknown("input", base, system.inputs)
        named = zip(system.inputs, system.tableaux, strict=True)
        changes["tableaux"] = [t._replace(weight=weights.get(base, t.weight)) for base, t in named]
    return system.replace(**changes) if changes else system


def _constraints(system: System, text: str) -> list[str]:
    """One name, or those whose short or full name starts with a match of `re:PATTERN`."""
    if not text.startswith("re:") or text in system.constraints:
        return [text]
    try:
        pattern = re.compile(unicodedata.normalize("NFC", text.removeprefix("re:")))
    except re.error as error:
        raise JaxotError(f"The pattern '{text}' is broken: {error}.") from None
    pairs = zip(system.constraints, system.full_names, strict=True)
    if not (found := [name for name, full in pairs if pattern.match(name) or pattern.match(full)]):
        raise JaxotError(
            f"No constraint starts like '{text}'. There are {listed(system.constraints)}."
        )
    _log.warning("'%s' makes these faithfulness: %s.", text, listed(found, limit=150))
    return found


def _notice_apriori(source: Source, system: System) -> None:
    """OTSoft too uses them only when told to. It leaves blank templates about."""
    for path in filter(os.path.isfile, apriori_paths(source.path)):
        with contextlib.suppress(JaxotError):
            if all(
                system.fixed[*map(system.position, pair)]
                for pair in read_apriori(Source(path), system)
            ):
                continue
        source.reading.remark(f"The rankings in {path} are not used. To use them, add --apriori.")
        return
