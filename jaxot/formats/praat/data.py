"""Praat's objects that hold data. Each reader gives lists of observations, by their labels."""

from jaxot.formats.matching import Observation
from jaxot.formats.praat.stream import Stream

Data = list[tuple[str, list[Observation]]]


def read_pairs(stream: Stream) -> Data:
    count, pairs = stream.whole("the number of pairs"), []
    for number in range(1, count + 1):
        base, form = (stream.string(f"the {part} of pair {number}") for part in ("input", "output"))
        line = stream.line
        pairs.append(Observation(line, base, form, stream.number(f"the weight of pair {number}")))
    stream.finished = f"the last of the {count} pairs"
    return [("", pairs)]


def read_distributions(stream: Stream) -> Data:
    width = stream.whole("the number of columns")
    columns = [(stream.string(f"the label of column {k + 1}"), []) for k in range(width)]
    count = stream.whole("the number of rows")
    for number in range(1, count + 1):
        form = stream.string(f"the label of row {number}")
        for _, rows in columns:
            line = stream.line
            rows.append(Observation(line, None, form, stream.number(f"the frequency of [{form}]")))
    stream.finished = f"the last of the {count} rows"
    return columns


def read_strings(stream: Stream) -> Data:
    """Each string is one token."""
    count, tokens = stream.whole("the number of strings"), []
    for number in range(1, count + 1):
        form = stream.string(f"string {number}")
        tokens.append(Observation(stream.line, None, form, 1))
    stream.finished = f"the last of the {count} strings"
    return [("", tokens)]


READERS = {
    "PairDistribution": read_pairs,
    "Distributions": read_distributions,
    "Strings": read_strings,
}
