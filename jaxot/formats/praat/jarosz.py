"""The files of Jarosz's programs. They look like Praat's, but go by lines and need no header."""

import re
from collections.abc import Iterator

from jaxot.base.errors import JaxotError
from jaxot.formats.matching import Observation
from jaxot.formats.numbers import read_mark, read_number
from jaxot.formats.overt import OvertForms
from jaxot.formats.praat.stream import HEADER
from jaxot.formats.source import Source
from jaxot.model.parts import Candidate, Tableau
from jaxot.model.system import System

_MOST_TITLES = 20
_STRING = r'(?:"(?P<{0}>.*?)"(?=\s|$)|(?P<bare_{0}>[^"\s]\S*))'
_COUNT = re.compile(r"([0-9]{1,9})\s+(constraint|fixed ranking|tableau|input|pair)[sx]?\b.*")
_ITEM = re.compile(r"(constraint|input|candidate)\s*\[[0-9]+\]\s*:\s*(.*)")
_SYMBOLS = re.compile(r"(?m)^structure symbols:(.*)")
_PAIR = re.compile(
    rf"{_STRING.format('unused')}\s+{_STRING.format('form')}\s+(?P<count>\S+)\s+(?P<rest>[0-9].*\s.*)"
)


def is_grammar(source: Source) -> bool:
    """Where it is also a valid file of Praat's, it is read as that."""
    if not re.search(r"(?m)^\s*constraint\s*\[1\]\s*:", source.text[:100_000]):
        return False
    header = HEADER.match(source.text)
    lacks_fixed = header and not header["version"] and "fixed" not in source.text[:100_000]
    return bool(not header or lacks_fixed or _SYMBOLS.search(source.text))


def read_grammar(source: Source, overt: OvertForms) -> System:
    """The numbers after a constraint's name are settings of her programs, and are not kept."""
    source.reading.layout = "Jarosz's grammar"
    if symbols := _SYMBOLS.search(source.text):
        overt = overt.or_without(symbols[1].split())
    reader = _GrammarReader(overt)
    for number, line in _from_first_count(source):
        with source.at(number):
            reader.read(number, line)
    for number, what, announced, items in reader.counts:
        if announced != len(items):
            raise source.error(
                number, f"{announced} {what}s are announced, but {len(items)} follow."
            )
    with source.at(None):
        return System(reader.names, reader.tableaux, fixed=reader.fixed, name=source.name)


def read_pairs(source: Source) -> list[Observation] | None:
    """Her distribution, or None for any other file. A form's inputs are left as one text."""
    lines = _from_first_count(source)
    first, count = next(lines, (0, ""))
    announced = _COUNT.fullmatch(count)
    if not announced or announced[2] != "pair":
        return None
    pairs = []
    for number, line in lines:
        match = _PAIR.fullmatch(line)
        if not pairs and HEADER.match(source.text) and (not match or _is_praats(line)):
            return None
        frequency = match and read_number(match["count"])
        if match is None or frequency is None:
            raise source.error(number, 'expected "string" "overt form" frequency morphemes inputs.')
        inputs = match["rest"].split(None if "\t" not in match["rest"] else "\t", 1)[-1].strip()
        pairs.append(
            Observation(number, inputs, match["form"] or match["bare_form"] or "", frequency)
        )
    if pairs and len(pairs) != int(announced[1]):
        raise source.error(first, f"{announced[1]} pairs are announced, but {len(pairs)} follow.")
    source.reading.layout = "Jarosz's distribution"
    return pairs


def _is_praats(line: str) -> bool:
    """With a comment, or with several pairs."""
    return bool(re.search(r'\s!|".*".*".*".*"', line))


def _from_first_count(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, after the header and any description."""
    lines = enumerate(map(str.strip, source.text.split("\n")), 1)
    filled = ((number, line) for number, line in lines if line and line[0] != "!")
    for _, (number, line) in zip(range(_MOST_TITLES), filled, strict=False):
        if _COUNT.fullmatch(line):
            yield number, line
            yield from filled


class _GrammarReader:
    def __init__(self, overt: OvertForms) -> None:
        self._overt = overt
        self.names: list[str] = []
        self.fixed: list[tuple[str, str]] = []
        self.tableaux: list[Tableau] = []
        self.counts: list[tuple[int, str, int, list]] = []
        """Each count's line, what it counts, its number, and the items that were found."""
        self._candidates: list[Candidate] = []

    def read(self, number: int, line: str) -> None:
        if item := _ITEM.fullmatch(line):
            self._read_item(number, item[1], item[2])
        elif count := _COUNT.fullmatch(line):
            lists = {"constraint": self.names, "fixed ranking": self.fixed}
            self.counts.append(
                (number, count[2], int(count[1]), lists.get(count[2], self.tableaux))
            )
        elif pair := re.fullmatch(r"([0-9]{1,3})\s+([0-9]{1,3})(\s+!.*)?", line):
            if not all(1 <= int(pair[k]) <= len(self.names) for k in (1, 2)):
                raise JaxotError(f"the fixed ranking {line} names no constraint.")
            self.fixed.append((self.names[int(pair[1]) - 1], self.names[int(pair[2]) - 1]))
        elif not _SYMBOLS.match(line):
            raise JaxotError("expected a count, a constraint, an input or a candidate.")

    def _read_item(self, number: int, kind: str, text: str) -> None:
        if kind == "constraint":
            self.names.append(_label_and_numbers(text, None)[0])
            return
        label, numbers = _label_and_numbers(text, 1 if kind == "input" else len(self.names))
        if kind == "input":
            self._candidates = []
            self.tableaux.append(Tableau(label, self._candidates))
            self.counts.append((number, "candidate", numbers[0], self._candidates))
        elif not self.tableaux:
            raise JaxotError(f"the candidate [{label}] comes before any input.")
        else:
            self._candidates.append(Candidate(label, numbers, self._overt(label)))


def _label_and_numbers(text: str, count: int | None) -> tuple[str, list[int]]:
    """A label, quoted or not, and so many whole numbers. Without a `count`, the rest is ignored."""
    if quoted := re.fullmatch(r'"(.*?)"(?:\s+(.*))?', text):
        label, words = quoted[1], re.sub(r"(^|\s)!.*", "", quoted[2] or "").split()
    else:
        label, *words = re.sub(r"\s!.*", "", text).split() or [""]
    if count is None:
        return label, []
    numbers = [mark for mark in map(read_mark, words) if mark is not None and mark >= 0]
    if not len(numbers) == len(words) == count:
        raise JaxotError(
            f'"{label}" must be followed by {count} whole numbers, not "{" ".join(words)}". '
            "A label with spaces needs double quotes."
        )
    return label, numbers
