"""The errors that a user can cause and mend."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class JaxotError(ValueError):
    """A request that cannot be met. The message names the cause and the way out."""


class TooLargeError(JaxotError):
    """A request beyond one of the stated limits."""


class OverBudgetError(TooLargeError):
    """A table has outgrown the memory budget. The caller may have a smaller way."""


class OutOfPatienceError(OverBudgetError):
    """The same, for work that would take too long."""


def unknown(kind: str, name: object, known: Iterable[str]) -> JaxotError:
    """The error for a name that is not among the known ones."""
    known = list(dict.fromkeys(known))
    listed = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
    close = difflib.get_close_matches(str(name), known, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return JaxotError(f'There is no {kind} "{name}".{hint} Choose from: {listed}.')


@contextlib.contextmanager
def exhaustion_as_over_budget() -> Iterator[None]:
    """Memory can run out within the budget, if others use it too. The same should follow."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # XLA's errors are RuntimeErrors, told apart by their text alone.
        if isinstance(error, RuntimeError) and not _says_out_of_memory(str(error)):
            raise
        raise OverBudgetError(
            "The memory has run out. Close other programs, or give a lower --max-memory."
        ) from None


def _says_out_of_memory(message: str) -> bool:
    return "RESOURCE_EXHAUSTED" in message or "out of memory" in message.lower()
