"""Results as tidy rows, and the CSV, data frames and labelled arrays that are made from those."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from jaxot.base.files import PathLike, replacing
from jaxot.present.parts.blocks import Displayed
from jaxot.present.parts.table import csv_text

if TYPE_CHECKING:
    import pandas
    import xarray

_ROWS_PER_WRITE = 1000


class Tidy(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    provenance: dict[str, Any]


class Exported(Displayed):
    """A result that prints as a table, and has one row for each of its values."""

    def tidy(self) -> Tidy:
        raise NotImplementedError

    def content(self) -> dict[str, Any]:
        """As `to_dict`, but a long list may be an iterator, which is never in memory whole."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--json` prints them."""
        return {k: list(v) if isinstance(v, Iterator) else v for k, v in self.content().items()}

    def to_csv(self, path: PathLike | None = None) -> str | None:
        """Write the rows, or without a path return them.

        Each carries the provenance, so that tables from several runs can be stacked.
        """
        header, rows, provenance = self.tidy()
        extra = flat(provenance)
        lines = itertools.chain([[*header, *extra]], ([*row, *extra.values()] for row in rows))
        if path is None:
            return csv_text(lines)
        with replacing(path) as file:
            # Without the byte order mark, Excel would garble IPA.
            file.write("\ufeff".encode())
            while text := csv_text(itertools.islice(lines, _ROWS_PER_WRITE)):
                file.write(text.encode())
        return None

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows, with the provenance in `attrs`."""
        import pandas

        header, rows, provenance = self.tidy()
        frame = pandas.DataFrame(list(rows), columns=pandas.Index(header))
        frame.attrs.update(flat(provenance))
        return frame

    def to_xarray(self) -> "xarray.Dataset":
        """The rows, as a variable for each column. Results with natural axes use those."""
        frame = self.to_pandas()
        return frame.rename_axis("row").to_xarray().assign_attrs(frame.attrs)


def flat(provenance: dict[str, Any]) -> dict[str, str]:
    """Provenance in the form that CSV files and labelled arrays can hold."""
    if not provenance:
        return {}
    options = json.dumps(provenance["options"], ensure_ascii=False)
    return {name: provenance[name] for name in ("jaxot", "system", "digest")} | {"options": options}
