"""Praat's text files: OTGrammar, PairDistribution and Distributions, and Jarosz's dialects.

A file is a stream of strings and numbers in which line breaks mean nothing, `!` starts a comment,
and any other word is decoration.
"""

import re
from typing import NamedTuple

from jaxot.base.errors import JaxotError
from jaxot.formats.numbers import read_number
from jaxot.formats.overt import OvertForms
from jaxot.formats.source import Source
from jaxot.model.parts import MAX_MARKS, Candidate, Tableau, check_constraints
from jaxot.model.system import System

_HEADER = re.compile(
    r'\s*(?:![^\n]*\n\s*)*(?:File type\s*=\s*)?"ooTextFile(?: short)?"\s*(?:Object class\s*=\s*)?'
    r'"?(?P<kind>\w+)(?: +(?P<version>[0-9]{1,3})(?="))?"?'
)
_TOKEN = re.compile(r'"(?:[^"]++|"")*+"|![^\n]*|(?<![^\s"])[-+.0-9][^\s"!]*|"')
_WORD = re.compile(r'(?<![^\s"])[^-+.0-9\s"!\[=<][^\s"!]*')
_JAROSZ_LINE = re.compile(
    r'\s*"[^"]*"\s+"(?P<form>[^"]*)"\s+(?P<count>\S+)\s+(?:\S+\s+)+?(?P<input>\S+)\s*'
)


class Observation(NamedTuple):
    """One line of a distribution. `input` is None where only the form is given."""

    line: int
    input: str | None
    form: str
    frequency: float


def kind_of(source: Source) -> str | None:
    """The class of the Praat object in the file, if it is a Praat text file."""
    header = _HEADER.match(source.text)
    return header and header["kind"]


class _Stream:
    def __init__(self, source: Source) -> None:
        header = _HEADER.match(source.text)
        assert header
        self._source, self._start = source, header.end()
        self.version = int(header["version"] or 0)
        self._tokens = [t for t in _TOKEN.findall(source.text, self._start) if t[0] != "!"]
        self.position = 0

    def lines(self) -> list[int]:
        """Each token's line. Finding them is slow, so a grammar does it only to report an error."""
        text, lines, line, seen = self._source.text, [], 1, 0
        for token in _TOKEN.finditer(text, self._start):
            if token[0][0] != "!":
                line = line + text.count("\n", seen, token.start())
                seen = token.start()
                lines.append(line)
        return lines or [1]

    def error(self, message: str, position: int | None = None) -> JaxotError:
        lines = self.lines()
        position = self.position - 1 if position is None else position
        return self._source.error(lines[min(position, len(lines) - 1)], message)

    def string(self, what: str) -> str:
        token = self._next(what)
        if token[0] != '"':
            raise self.error(
                f"expected {what} in double quotes, but found {token}. Check the counts above it."
            )
        return token[1:-1].replace('""', '"').strip()

    def number(self, what: str, *, signed: bool = False) -> float:
        token = self._next(what)
        value = read_number(token.removeprefix("-") if signed else token)
        if value is None:
            raise self._not_a_number(what, token, "a number" if signed else "a number from 0")
        return value

    def whole(self, what: str) -> int:
        token = self._next(what)
        if not (re.fullmatch(r"\+?[0-9]{1,9}(\.0*)?", token) and float(token) <= MAX_MARKS):
            raise self._not_a_number(what, token, f"a whole number from 0 to {MAX_MARKS:,}")
        return int(float(token))

    def marks(self, names: list[str], label: str, base: str) -> list[int]:
        tokens = self._tokens[self.position : self.position + len(names)]
        digits = "".join(tokens)
        if len(tokens) == len(names) == len(digits) and digits.isdigit():
            self.position += len(names)
            return list(map(int, digits))
        return [self.whole(f"the marks of [{label}] of /{base}/ under {name}") for name in names]

    def finish(self, what: str) -> None:
        if self.position < len(self._tokens):
            found = self._tokens[self.position]
            raise self.error(f"{found} follows {what}. Check the counts above it.", self.position)

    def _next(self, what: str) -> str:
        self.position += 1
        if self.position > len(self._tokens):
            raise self.error(f"the file ends before {what}. It is cut off, or a count is too high.")
        if (token := self._tokens[self.position - 1]) == '"':
            raise self.error("a double quote is never closed.")
        return token

    def _not_a_number(self, what: str, token: str, wanted: str) -> JaxotError:
        if token[0] != '"':
            return self.error(f'found "{token}" for {what}; expected {wanted}.')
        # A mistyped number such as `O` was skipped as decoration, on the line before this string.
        line = self.lines()[self.position - 2]
        after_label = self._source.text.split("\n")[line - 1].rpartition('"')[2].partition("!")[0]
        words = _WORD.findall(after_label)
        hint = f' ("{words[0]}" is no number)' if words else ""
        return self._source.error(line, f"a number is missing for {what}{hint}.")


def read_grammar(source: Source, overt: OvertForms) -> System:
    """Ranking values and the decision strategy are no part of a system, and are not kept."""
    stream = _Stream(source)
    if stream.version > 2:
        raise source.error(2, f"OTGrammar version {stream.version} is newer than versions 0 to 2.")
    if stream.version == 2:
        stream.number("the leak", signed=True)
    names: list[str] = []
    for number in range(1, stream.whole("the number of constraints") + 1):
        names.append(stream.string(f"the name of constraint {number}"))
        try:
            check_constraints(names, names)
        except JaxotError as error:
            raise stream.error(str(error)) from None
        for value in ("ranking", "disharmony", "plasticity")[: 3 if stream.version == 2 else 2]:
            stream.number(f"the {value} of {names[-1]}", signed=True)
    fixed_from, fixed = stream.position, []
    for _ in range(stream.whole("the number of fixed rankings")):
        pair = [stream.whole("a constraint of a fixed ranking") for _ in range(2)]
        if not all(1 <= number <= len(names) for number in pair):
            raise stream.error(f"the fixed ranking {pair[0]} {pair[1]} names no constraint.")
        fixed.append((names[pair[0] - 1], names[pair[1] - 1]))
    count = stream.whole("the number of tableaus")
    tableaux = [_read_tableau(stream, number, names, overt) for number in range(1, count + 1)]
    stream.finish(f"the last of the {count} tableaus")
    with source.at(None):
        system = System(names, tableaux, name=source.name)
    try:
        return system.replace(fixed=fixed) if fixed else system
    except JaxotError as error:
        raise stream.error(str(error), fixed_from) from None


def _read_tableau(stream: _Stream, number: int, names: list[str], overt: OvertForms) -> Tableau:
    base, candidates = stream.string(f"the input of tableau {number}"), []
    count = stream.whole(f"the number of candidates of /{base}/")
    if count == 0:
        raise stream.error(f"the input /{base}/ has no candidates.")
    what = f"one of the {count} candidates of /{base}/"
    for _ in range(count):
        label = stream.string(what)
        try:
            form = overt(label)
        except JaxotError as error:
            raise stream.error(str(error)) from None
        candidates.append(Candidate(label, stream.marks(names, label, base), form))
    return Tableau(base, candidates)


def read_pairs(source: Source) -> list[Observation]:
    stream = _Stream(source)
    lines = stream.lines()
    count = stream.whole("the number of pairs")
    pairs = []
    for number in range(1, count + 1):
        base, form = (stream.string(f"the {part} of pair {number}") for part in ("input", "output"))
        line = lines[stream.position - 1]
        pairs.append(Observation(line, base, form, stream.number(f"the weight of pair {number}")))
    stream.finish(f"the last of the {count} pairs")
    return pairs


def read_jarosz_pairs(source: Source) -> list[Observation] | None:
    """Jarosz's line-based distribution, or None if the file is Praat's own kind."""
    lines = [(n, line) for n, line in enumerate(source.text.split("\n"), 1) if line.strip()]
    counts = (re.fullmatch(r"\s*([0-9]{1,9})\s+pairs\s*", line) for _, line in lines[:3])
    *_, count = counts
    body = [(number, _JAROSZ_LINE.fullmatch(line)) for number, line in lines[3:]]
    if not (count and body and body[0][1] and not re.search(r'!|".*".*".*".*"', lines[3][1])):
        return None
    pairs = []
    for number, match in body:
        frequency = match and read_number(match["count"])
        if match is None or frequency is None:
            raise source.error(
                number, 'expected "string" "overt form" frequency morphemes input, as above.'
            )
        pairs.append(Observation(number, match["input"], match["form"], frequency))
    if len(pairs) != int(count[1]):
        raise source.error(lines[2][0], f"{count[1]} pairs are announced, but {len(pairs)} follow.")
    return pairs


def read_distributions(source: Source) -> list[tuple[str, list[Observation]]]:
    """Each column's label and its rows."""
    stream = _Stream(source)
    lines, width = stream.lines(), stream.whole("the number of columns")
    columns = [(stream.string(f"the label of column {k + 1}"), []) for k in range(width)]
    count = stream.whole("the number of rows")
    for number in range(1, count + 1):
        form = stream.string(f"the label of row {number}")
        for _, rows in columns:
            line = lines[stream.position - 1]
            rows.append(Observation(line, None, form, stream.number(f"the frequency of [{form}]")))
    stream.finish(f"the last of the {count} rows")
    return columns
