"""Finding the overt form in a candidate's label."""

import copy
import re
import unicodedata
from collections.abc import Sequence

from jaxot.base.errors import JaxotError

ARROW = re.compile(r"\\->|->|→")


class OvertForms:
    """The part before an arrow, or else a pattern's first group, or its whole match."""

    def __init__(self, pattern: str | None = None) -> None:
        self._symbols: Sequence[str] = ()
        try:
            self._pattern = re.compile(unicodedata.normalize("NFC", pattern)) if pattern else None
        except re.error as error:
            raise JaxotError(
                f"The pattern for overt forms, '{pattern}', is broken: {error}."
            ) from None

    def or_without(self, symbols: Sequence[str]) -> "OvertForms":
        """Unless there is a pattern, the overt form is the label without these symbols."""
        changed = copy.copy(self)
        changed._symbols = symbols
        return changed

    def __call__(self, label: str) -> str:
        if self._pattern is None:
            form = ARROW.split(label, maxsplit=1)[0]
            for symbol in self._symbols:
                form = form.replace(symbol, "")
        else:
            match = self._pattern.search(label)
            form = match and match[min(1, self._pattern.groups)]
        form = (form or "").strip()
        if label and not form:
            raise JaxotError(
                f"no overt form is found in the label [{label}]. It is the part before an arrow, "
                "or what the pattern given with --overt picks out."
            )
        return form
