"""The objects in a Praat file: one, or a Collection of grammars and their data."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxot.base.errors import unknown
from jaxot.base.text import listed
from jaxot.formats.matching import Matcher
from jaxot.formats.overt import OvertForms
from jaxot.formats.praat.data import READERS, Data
from jaxot.formats.praat.grammar import read_grammar
from jaxot.formats.praat.stream import HEADER, Stream
from jaxot.formats.source import Source
from jaxot.model.system import System
from jaxot.model.target import Target

_CLASS = re.compile(r"(?P<kind>\w+)(?: +(?P<version>[0-9]{1,3}))?")
_KNOWN = re.compile(rf'"(OTGrammar|{"|".join(READERS)})( +[0-9]+)?"')


class _Object(NamedTuple):
    kind: str
    name: str
    grammar: System | None = None
    data: Data | None = None


def is_praat(source: Source) -> bool:
    return bool(HEADER.match(source.text))


def system_in(source: Source, overt: OvertForms) -> System:
    """A Collection's grammar comes with its data."""
    objects = _read_objects(source, overt)
    grammars = [each for each in objects if each.grammar]
    if not grammars:
        kind = HEADER.match(source.text)["kind"]  # pyright: ignore[reportOptionalSubscript]
        raise source.error(
            None, f"a Praat {kind} holds no tableaux. Distributions go with --targets."
        )
    named = [each for each in grammars if each.name == source.part]
    if len(chosen := named or grammars) > 1:
        raise source.error(
            None,
            f"there are several grammars ({listed(each.name for each in chosen)}). Choose one, as "
            f"in '{source.name}#{chosen[0].name}'.",
        )
    (_, name, system, _), data = chosen[0], [each for each in objects if each.data]
    assert system
    own = [each for each in data if each.name == (source.part or name)]
    own = own or (data if len(grammars) == 1 else [])
    targets = _targets(Matcher(source, system), own) if own else {}
    if len(targets) == 1:
        return _with_data(system, *targets.values())
    if data:
        source.reading.remark(f"To use its data, choose among them with --targets {source.name}.")
    return system


def targets_in(matcher: Matcher) -> dict[str, Target]:
    source = matcher.source
    objects = _read_objects(source, OvertForms())
    data = [each for each in objects if each.data and source.part in (None, each.name)]
    if not data:
        kinds = listed(dict.fromkeys(each.kind for each in objects)) or "Collection"
        raise source.error(
            None, f"a Praat {kinds} holds no targets. Give a {listed(READERS, 'or')} object."
        )
    return _targets(matcher, data)


def _read_objects(source: Source, overt: OvertForms) -> list[_Object]:
    stream = Stream(source)
    source.reading.layout = f"Praat's {stream.kind}"
    if stream.kind == "Collection":
        count = stream.whole("the number of objects")
        objects = [each for k in range(count) if (each := _read_member(stream, k + 1, overt))]
    else:
        objects = [_read_object(stream, stream.kind, stream.version, "", overt)]
    if objects and (objects[-1].grammar or objects[-1].data):
        stream.check_finished()
    if source.part is not None and source.part not in (each.name for each in objects):
        raise source.error(None, str(unknown("object", source.part, (e.name for e in objects))))
    return objects


def _read_member(stream: Stream, number: int, overt: OvertForms) -> _Object | None:
    if stream.has_skipped_all:
        return None
    kind = _CLASS.fullmatch(stream.string(f"the class of object {number}"))
    if not kind:
        raise stream.error(f"expected the class of object {number}. Check the counts above it.")
    name = stream.string(f"the name of object {number}")
    return _read_object(stream, kind["kind"], int(kind["version"] or 0), name, overt)


def _read_object(stream: Stream, kind: str, version: int, name: str, overt: OvertForms) -> _Object:
    if kind == "OTGrammar":
        return _Object(kind, name, grammar=read_grammar(stream, version, overt))
    if kind in READERS:
        return _Object(kind, name, data=READERS[kind](stream))
    stream.skip_to(_KNOWN)
    return _Object(kind, name)


def _targets(matcher: Matcher, objects: list[_Object]) -> dict[str, Target]:
    stem, targets = Path(matcher.source.name).stem, {}
    for each in _paired(matcher, objects):
        for number, (label, rows) in enumerate(each.data or (), 1):
            name = label or (each.name or stem if len(each.data or ()) == 1 else str(number))
            if name in targets:
                raise matcher.source.error(None, f'two lists of data are named "{name}".')
            targets[name] = matcher.target(name, rows)
    return targets


def _paired(matcher: Matcher, objects: list[_Object]) -> list[_Object]:
    """Praat learns from two Strings: the inputs, and then their outputs."""
    if [each.kind for each in objects] != ["Strings"] * 2:
        return objects
    inputs, outputs = (rows for each in objects for _, rows in each.data or ())
    if len(inputs) != len(outputs) or not all(matcher.inputs(row.form) for row in inputs):
        return objects
    first, second = (each.name for each in objects)
    matcher.source.reading.remark(f'"{first}" is taken for the inputs of "{second}".')
    pairs = [row._replace(input=base.form) for base, row in zip(inputs, outputs, strict=True)]
    return [objects[1]._replace(data=[("", pairs)])]


def _with_data(system: System, data: Target) -> System:
    counts = np.zeros(len(system.labels))
    counts[list(data.rows)] = data.frequencies
    left = iter(counts.tolist())
    tableaux = [
        each._replace(candidates=[c._replace(frequency=next(left)) for c in each.candidates])
        for each in system.tableaux
    ]
    return system.replace(tableaux=tableaux, evidence=data.evidence)
