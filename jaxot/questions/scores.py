"""One value for each success criterion."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from jaxot.base.errors import JaxotError, unknown


class UnavailableError(JaxotError, KeyError, AttributeError):
    """A criterion that this target cannot be judged by."""

    __str__ = JaxotError.__str__


class Scores(Mapping[str, Any]):
    """Read as `scores.superset` or `scores["superset"]`. Only available criteria are present."""

    def __init__(self, values: dict[str, Any], unavailable: Mapping[str, str]) -> None:
        self._values, self._unavailable = values, unavailable

    @classmethod
    def of(
        cls, criteria: Sequence[str], array: np.ndarray, unavailable: Mapping[str, str]
    ) -> "Scores":
        """From probabilities whose last axis runs over `criteria`."""
        array = array.clip(0, 1)
        columns = array.tolist() if array.ndim == 1 else np.moveaxis(array, -1, 0)
        pairs = zip(criteria, columns, strict=True)
        return cls({name: value for name, value in pairs if name not in unavailable}, unavailable)

    @classmethod
    def from_dict(cls, values: dict[str, Any], unavailable: Mapping[str, str]) -> "Scores":
        return cls(
            {k: np.array(v) if isinstance(v, list) else v for k, v in values.items()}, unavailable
        )

    def changed(self, values: Mapping[str, Any]) -> "Scores":
        """A copy with other values for some criteria."""
        return Scores(self._values | dict(values), self._unavailable)

    def require(self, criterion: str) -> None:
        """Raise an error with the reason, unless the criterion is available."""
        if criterion in self._unavailable:
            raise UnavailableError(f"{criterion} is unavailable: {self._unavailable[criterion]}.")
        if criterion not in self._values:
            raise UnavailableError(str(unknown("criterion", criterion, self._values)))

    def __getitem__(self, criterion: str) -> Any:
        self.require(criterion)
        return self._values[criterion]

    def __getattr__(self, criterion: str) -> Any:
        if criterion.startswith("_"):
            raise AttributeError(criterion)
        return self[criterion]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __contains__(self, criterion: object) -> bool:
        return criterion in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def to_dict(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in self._values.items()}
