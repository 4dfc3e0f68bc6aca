"""The nasal systems of Tauberer (2008), written with the public API alone."""

import itertools
from typing import NamedTuple

from jaxot.model.system import System

ORAL, NASAL = "æ", "æ\u0303"


class Word(NamedTuple):
    """p + vowel + (n or t) + stop + (plural suffix)."""

    vowel: str
    coda: str
    stop: str
    suffix: str

    def __str__(self) -> str:
        return "p" + "".join(self)


CONSTRAINTS = {
    "*VoralN": lambda _, out: out.vowel == ORAL and out.coda == "n",
    "*Vnas": lambda _, out: out.vowel == NASAL,
    "*NC": lambda _, out: out.coda == "n" and out.stop == "k",
    "Id(voc)": lambda base, out: (base.stop != out.stop) + (base.suffix != out.suffix),
    "IdV(nas)": lambda base, out: base.vowel != out.vowel,
    "IdC(nas)": lambda base, out: base.coda != out.coda,
}
PLURAL_CONSTRAINTS = {
    "*Voice": lambda _, out: (out.stop == "g") + (out.suffix == "z"),
    "*CC": lambda _, out: str(out).endswith("kz"),
}
EVERY_CLUSTER = {"*CC": lambda _, out: str(out).count("kz") + str(out).count("tg")}

_SIMULATION_1 = {
    "english": "*VoralN >> Id(voc) >> IdC(nas) >> *NC >> *Vnas >> IdV(nas)",
    "french": "*VoralN >> Id(voc) >> IdC(nas) >> *NC >> IdV(nas) >> *Vnas",
    "mandar": "*NC >> *VoralN >> Id(voc) >> IdC(nas) >> *Vnas >> IdV(nas)",
}
_SIMULATION_2 = {
    "english": "*VoralN >> *CC >> Id(voc) >> *Voice >> IdC(nas) >> *NC >> *Vnas >> IdV(nas)",
    "french": "Id(voc) >> IdC(nas) >> IdV(nas) >> *VoralN >> *CC >> *Voice >> *NC >> *Vnas",
    "mandar": "*NC >> *VoralN >> *CC >> Id(voc) >> *Voice >> IdC(nas) >> *Vnas >> IdV(nas)",
}


def gen(base: Word) -> list[Word]:
    """Every word of the same length: Max and Dep are undominated."""
    codas = ("n", "t") if base.coda else ("",)
    suffixes = ("z", "s") if base.suffix else ("",)
    return [Word(v, n, c, s) for s in suffixes for v in (ORAL, NASAL) for n in codas for c in "kg"]


def is_underlying(word: Word) -> bool:
    """[t] and [s] arise only by denasalisation and devoicing."""
    return word.coda != "t" and word.suffix != "s"


def nasal_system(
    name: str, *, plural: bool, every_cluster: bool = False, surface_inputs: bool = False
) -> System:
    """Simulation I, or with `plural` Simulation II.

    With `every_cluster`, *CC marks tg as well as kz. With `surface_inputs`, every surface form
    is also an input of weight 0, so a learner can take what it heard as the base form.
    """
    suffixes = ("", "z", "s") if plural else ("",)
    parts = itertools.product(suffixes, (ORAL, NASAL), ("", "n", "t"), "kg")
    words = [Word(vowel, coda, stop, suffix) for suffix, vowel, coda, stop in parts]
    extra = PLURAL_CONSTRAINTS | (EVERY_CLUSTER if every_cluster else {}) if plural else {}
    return System.generate(
        [word for word in words if surface_inputs or is_underlying(word)],
        gen,
        CONSTRAINTS | extra,
        weight=is_underlying,
        faithfulness=["Id(voc)", "IdV(nas)", "IdC(nas)"],
        languages=_SIMULATION_2 if plural else _SIMULATION_1,
        name=name,
    )
