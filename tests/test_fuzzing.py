"""Mangled files of every layout give a result or a refusal, and never a traceback."""

import contextlib
import functools
import random

import pytest
import test_layouts as layouts
import test_reading as reading
import test_targets as targets
import test_triggers as triggers
from conftest import FILES

import jaxot

PIECES = [*'"\t,\n!-²٣* 0\x1b/#☞WL[', "9" * 12, "1e999", "\\->", "", "input", "[fixed]", "<a>"]


def mutate(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        end = min(len(text), start + rng.choice([0, 1, 1, 3, 20, 1000]))
        text = text[:start] + rng.choice([*PIECES, text[start:end] * 2]) + text[end:]
    return text


def readers(grammar):
    def of_targets(system):
        return functools.partial(jaxot.load_targets, system=system)

    names = [*layouts.LAYOUTS, "collection.txt", "headless-grammar.txt", "harmonic.OTGrammar"]
    systems = [reading.TABS, reading.COMMAS, reading.GRAMMAR, layouts.DECLARED, targets.COLLECTION]
    systems += ["UR,SR,p,HR,A,B\nka\n,Ka,.75\n,,,(K)a,1,0\n,,,(Ka),0,1\n", *layouts.STYLES.values()]
    systems += [(FILES / name).read_text("utf-8") for name in names]
    yield from ((text, lambda path: str(jaxot.inspect(path))) for text in systems)
    yield from ((case[0], of_targets(reading.HIDDEN)) for case in reading.TARGETS)
    yield from ((text, of_targets(targets.TWO)) for text in targets.LISTS.values())
    for name, (system, _) in targets.CASES.items():
        yield (FILES / name).read_text("utf-8"), of_targets(system)
    yield from ((text, jaxot.load_space) for text in triggers.LAYOUTS.values())
    yield "\tMax\t*Códa\nMax\t\tx\n", lambda path: jaxot.load(grammar, apriori=path)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_text(file, seed):
    rng, read = random.Random(seed), 0
    cases = list(readers(file(reading.TABS, "grammar"))) * 25
    for text, reader in cases:
        with contextlib.suppress(jaxot.JaxotError):
            reader(file(mutate(text, rng)))
            read += 1
    assert 0 < read < len(cases)


def test_mangled_workbooks(file):
    rng, content, refused = random.Random(0), (FILES / "merged.xlsx").read_bytes(), 0
    for _ in range(300):
        place = rng.randrange(len(content))
        try:
            jaxot.load(file(content[:place] + rng.randbytes(1) + content[place + 1 :]))
        except jaxot.JaxotError:
            refused += 1
    assert 0 < refused < 300
