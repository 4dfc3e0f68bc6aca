"""Which languages survive being handed on?"""

import math
from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np

from jaxot.base.errors import JaxotError, TooLargeError, exhaustion_as_over_budget
from jaxot.learners.learner import Learner, as_learner
from jaxot.markov.destinations import Destinations
from jaxot.model.initial import Initial
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions.generations import history
from jaxot.questions.generations.history import GENERATIONS, Start
from jaxot.questions.generations.pupils import Community, Pupil
from jaxot.questions.generations.results import Generations
from jaxot.questions.request import Request, TargetLike, check_steps, check_threshold
from jaxot.questions.setting import Setting
from jaxot.run.batches import Batches
from jaxot.run.devices import DeviceLike
from jaxot.tables.contests import Contests

MOST_LANGUAGES = 10_000
_BYTES_PER_OUTCOME = 100


def generations(
    system: System,
    learner: str | Learner = "rip-cd",
    initial: Initial = "monostratal",
    *,
    steps: int | None = None,
    start: Start = None,
    generations: int = GENERATIONS,
    population: bool = False,
    attested: TargetLike | Iterable[TargetLike] = (),
    threshold: float = 0.9,
    max_memory: str | float | None = None,
    executor: Executor | None = None,
    distributed: bool = False,
    device: DeviceLike = "auto",
) -> Generations:
    """Which language of the typology each pupil ends up speaking, and what that does over time.

    A pupil speaks the language of a random refinement of its hierarchy.

    Args:
        steps: how many tokens a pupil hears. By default, it is judged in the limit.
        start: the first generation's language, as a name, a ranking or `"data"`; several, in equal
            shares; or a dictionary of weights. By default, all have equal shares.
        population: each token comes from a random adult. Otherwise a pupil has one teacher.
        attested: the languages that exist, to compare with the stable ones.
        threshold: a language is stable if a pupil keeps it with this probability.
    """
    learner, count = as_learner(learner), history.checked_generations(generations)
    steps = None if steps is None else check_steps(steps, math.inf)
    check_threshold(threshold)
    limits = {"max_memory": max_memory, "executor": executor, "distributed": distributed}
    request = Request.checked(system, None, initial, device=device, **limits)
    if len(typology := request.typology) > MOST_LANGUAGES:
        raise TooLargeError(
            f"The typology has {len(typology):,} languages, and `generations` takes at most "
            f"{MOST_LANGUAGES:,}. Leave inputs out with --input-weight INPUT=0, or fix rankings."
        )
    needed = _BYTES_PER_OUTCOME * len(typology) ** 2
    request.resources.require(needed, "The outcomes", "Leave some inputs out")
    languages, position = request.targets, _Positions(request)
    first = history.first_shares(start, position, len(languages))
    existing = dict.fromkeys(
        map(position, [attested] if isinstance(attested, TargetLike) else attested)
    )
    ranks, weights = request.initial_states
    pupil = Pupil(learner, ranks, weights, steps, typology.winners)

    found: dict[Target, Destinations] = {}
    resources = request.search_resources.less(16 * len(languages) ** 2)
    Batches(resources, system, pupil.of_teachers, found.__setitem__).run(languages, len(ranks))
    pupils = [found[language] for language in languages]
    with exhaustion_as_over_budget():
        workspace = resources.here().workspace()
        if population:
            community = Community(Contests(system, workspace), pupil, languages)
            course = history.in_population(workspace, community.pupils, first, count)
        else:
            course = history.with_one_teacher(workspace, pupils, first, count)

    options = {"learner": learner.name, "initial": str(request.initial), "steps": steps}
    options |= {"generations": count, "population": population, "threshold": threshold}
    return Generations(
        [{"name": each.name, "outputs": each.outputs} for each in languages],
        np.arange(len(languages)),
        np.array([each.mass for each in pupils]).clip(0, 1),
        course.shares,
        course.settled,
        max(course.error, *(each.error for each in found.values())),
        course.extinction,
        [languages[k].name for k in existing],
        list(system.languages),
        Setting.of(learner, languages, request.initial, len(ranks)),
        system.provenance(options),
    )


class _Positions:
    """Finds a language in the typology."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._by_rows = {language.rows: k for k, language in enumerate(request.targets)}

    def __call__(self, language: TargetLike) -> int:
        target = self._request.resolve(language)
        if target.candidates is None or target.rows not in self._by_rows:
            raise JaxotError(
                f'"{target.name}" is no language of the typology: that needs the winners of one '
                "ranking, for every input. `jaxot typology` lists the languages."
            )
        return self._by_rows[target.rows]
