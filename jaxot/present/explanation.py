"""The story that an explanation tells."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jaxot.base.text import counted, listed, probability, shortened, surface_form
from jaxot.present.parts.blocks import Block, Heading, Paragraph
from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.questions.explaining.explanation import Explanation, Failure


def blocks(explanation: Explanation) -> list[Block]:
    chain, hazards = explanation.chain, explanation.hazards
    # Where no ranking fits, the conflict is the cause and the failures only its symptoms.
    found: list[Block] = [
        Heading(f"Learning {chain.target.name} in {chain.system.name}"),
        *(Paragraph(hazard.message) for hazard in hazards if hazard.kind == "inconsistent"),
        _overview(explanation),
        Paragraph(" ".join(explanation.setting)),
        *_on_ties(explanation),
        _dominations(explanation) if explanation.failures else Paragraph("No learner fails."),
    ]
    for number, failure in enumerate(explanation.failures, 1):
        found += _failure(failure, number)
    if others := [Paragraph(hazard.message) for hazard in hazards if hazard.kind != "inconsistent"]:
        found += [Heading("Hazards", 3), *others]
    return found


def tidy(explanation: Explanation) -> Tidy:
    rows = [
        ["success", None, explanation.success, None, None],
        *(
            ["failure", each.domination, each.probability, each.cycling, each.lacking]
            for each in explanation.failures
        ),
        ["other failures", None, explanation.other_failures, None, None],
    ]
    header = ["target", "outcome", "needed", "probability", "cycling", "fail_without_it"]
    chain = explanation.chain
    provenance = chain.system.provenance(explanation.options)
    return Tidy(header, ([chain.target.name, *row] for row in rows), provenance)


def _overview(explanation: Explanation) -> Paragraph:
    chain, options = explanation.chain, explanation.options
    success = "is out of reach: what is needed below cannot all be had"
    if explanation.success is not None:
        success = f"has probability {probability(explanation.success, explanation.error)}"
    return Paragraph(
        f"From {shortened(options['initial'])}, {options['learner']} reaches "
        f"{counted(len(chain.states), 'hierarchy', 'hierarchies')}. Sinks: {len(chain.sinks):,}. "
        f"Closed cycles: {len(chain.cycles):,}. It halts with probability "
        f"{probability(explanation.halting, explanation.error)}. In the limit, "
        f"{options['criterion']} success (judged {options['judge']}) {success}."
    )


def _on_ties(explanation: Explanation) -> list[Block]:
    is_unfit = any(hazard.kind == "inconsistent" for hazard in explanation.hazards)
    if not is_unfit or explanation.success is None:
        return []
    return [
        Paragraph(
            "Only a tie within a pooled stratum gives these data. Each domination below would "
            "bring back a missing form, but at the cost of another."
        )
    ]


def _dominations(explanation: Explanation) -> Table:
    rows = [
        [
            number,
            each.domination,
            *map(_amount, (each.probability, each.cycling, each.lacking)),
            each.states,
        ]
        for number, each in enumerate(explanation.failures, 1)
    ]
    header = ["", "needed", "probability", "and cycles", "fail without it", "states"]
    note = (
        "A learner who lacks several is counted under the first. The column `fail without it` "
        "counts it under each."
    )
    if explanation.other_failures:
        note += f" Further failures add up to {_amount(explanation.other_failures)}."
    return Table("Dominations that learners needed and did not get", header, rows, note)


def _failure(failure: Failure, number: int) -> list[Block]:
    title = (
        f"without {failure.domination}"
        if failure.domination
        else "no single domination is to blame"
    )
    found: list[Block] = [
        Heading(f"Failure {number} ({_amount(failure.probability)}): {title}", 3),
        Paragraph(
            f"The likeliest path into it has probability {_amount(failure.path_probability)}, "
            f"leaving out tokens that change nothing. It starts at {failure.start}."
        ),
    ]
    for step, move in enumerate(failure.path, 1):
        found += [
            Paragraph(
                f"{step}. The learner hears {surface_form(move.token)} and takes it for "
                f"{move.parse}, but would say {surface_form(move.produced)}."
            ),
            move.tableau,
            Paragraph(f"It demotes {listed(move.demoted)}, giving {move.after}."),
        ]
    found.append(_ending(failure))
    if failure.tableau:
        found += [Paragraph("So its final grammar can go wrong:"), failure.tableau]
    return [*found, _faults(failure)]


def _ending(failure: Failure) -> Paragraph:
    ending = "No token changes this hierarchy, so the learner halts."
    if failure.cycle_size:
        ending = f"This is one of {failure.cycle_size:,} hierarchies that it cycles among for ever."
    if failure.domination and "(none prefers" in failure.domination:
        ending += " No constraint prefers the right form, so no ranking would help."
    elif failure.domination:
        ending += f" It needs {failure.domination}, which it does not have."
    if failure.never_demoted:
        ending += f" That would take a demotion of {failure.never_demoted}, which never happens."
    return Paragraph(ending)


def _faults(failure: Failure) -> Paragraph:
    kinds = {"overgenerates": failure.overgenerated, "undergenerates": failure.undergenerated}
    faults = [
        f"{verb} {listed(map(surface_form, forms))}" for verb, forms in kinds.items() if forms
    ]
    outcome = ", and ".join(faults) or "has the right overt forms, but from the wrong sources"
    return Paragraph(f"That grammar {outcome}.")


def _amount(value: float) -> str:
    return f"{value:.1e}" if 0 < value < 1e-4 else f"{value:.4f}"
