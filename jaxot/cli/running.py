"""What every command does: gather its options, show progress, print and save."""

import contextlib
import dataclasses
import functools
import inspect
import json
import sys
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import jaxot
from jaxot.base.errors import JaxotError
from jaxot.cli.files import Reads, Writes, check_outputs
from jaxot.present.parts.blocks import Block, write_latex

Save = Callable[[Path], object]
_JSON = inspect.Parameter(
    "as_json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Option("--json", help="Print JSON instead of tables.")],
)
_LATEX = inspect.Parameter(
    "latex",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        Path | None, Option(metavar="FILE", help="Also save the tables as LaTeX."), Writes()
    ],
)


@dataclass
class Output:
    """What to print as text or as JSON, and how to write each file. A path of None is skipped."""

    blocks: Callable[[], Iterable[Block]]
    content: Callable[[], dict[str, Any]]
    files: Mapping[Path | None, Save] = field(default_factory=dict)
    verbatim: Callable[[], str] | None = None
    """What to print in place of the blocks' text."""

    @classmethod
    def of(cls, result: Any, files: Mapping[Path | None, Save] | None = None) -> "Output":
        return cls(result.shown, result.content, files or {})

    def pieces(self, as_json: bool) -> Iterator[str]:
        """What to print. Each piece is made as it is needed, so that all need not fit in memory."""
        if as_json:
            yield from _json_pieces(self.content())
        elif self.verbatim:
            yield self.verbatim()
        else:
            yield from _separated((block.text() for block in self.blocks()), "\n\n")
        yield "\n"


def exports(
    result: Any, csv: Path | None, plot: Path | None = None, **drawing: Any
) -> dict[Path | None, Save]:
    return {csv: result.to_csv, plot: lambda path: result.plot(**drawing).save(path)}


def for_typer(command: Callable[..., Output]) -> Callable[..., None]:
    """The command with each group of options laid out flat, which is how Typer reads them."""
    declared = inspect.signature(command).parameters.values()
    flat = [*_flattened(declared), _LATEX, _JSON]

    def run(**options: Any) -> None:
        check_outputs(
            (str(value) for value, _ in _marked(flat, options, Reads)),
            _marked(flat, options, Writes),
        )
        with jaxot.show_progress():
            output = command(**{each.name: _gathered(each, options) for each in declared})
        files = {**output.files, options["latex"]: lambda path: write_latex(output.blocks(), path)}
        _deliver(output.pieces(options["as_json"]), files)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(flat)
    return run


def _deliver(shown: Iterable[str], files: Mapping[Path | None, Save]) -> None:
    """What cannot be written costs nothing else. Its error is raised at the end."""
    failures = []
    try:
        # On a terminal the lines themselves show the progress.
        with contextlib.nullcontext() if sys.stdout.isatty() else jaxot.show_progress():
            sys.stdout.writelines(shown)
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader, such as `head`, has seen enough.
    except OSError as error:
        failures.append(f"Cannot write to standard output: {error.strerror}.")
    with jaxot.show_progress():
        for path, save in files.items():
            try:
                if path is not None:
                    save(path)
            except JaxotError as error:
                failures.append(str(error))
    if failures:
        raise JaxotError(" ".join(failures))


def _json_pieces(content: dict[str, Any]) -> Iterator[str]:
    dumps = functools.partial(json.dumps, ensure_ascii=False, allow_nan=False)
    for position, (name, value) in enumerate(content.items()):
        yield f"{', ' if position else '{'}{dumps(name)}: "
        if isinstance(value, Iterator):
            yield "["
            yield from _separated(map(dumps, value), ", ")
            yield "]"
        else:
            yield dumps(value)
    yield "}"


def _separated(pieces: Iterable[str], separator: str) -> Iterator[str]:
    for position, piece in enumerate(pieces):
        yield separator + piece if position else piece


def _flattened(declared: Iterable[inspect.Parameter]) -> Iterator[inspect.Parameter]:
    for parameter in declared:
        members = [parameter]
        if dataclasses.is_dataclass(group := parameter.annotation) and isinstance(group, type):
            members = inspect.signature(group).parameters.values()
        yield from (member.replace(kind=inspect.Parameter.KEYWORD_ONLY) for member in members)


def _gathered(parameter: inspect.Parameter, options: dict[str, Any]) -> Any:
    if not dataclasses.is_dataclass(group := parameter.annotation):
        return options[parameter.name]
    return group(**{each.name: options[each.name] for each in dataclasses.fields(group)})  # pyright: ignore[reportCallIssue]


def _marked(
    flat: list[inspect.Parameter], options: dict[str, Any], kind: type
) -> list[tuple[Any, Any]]:
    """The value of each given option that has a mark of this kind, with the mark."""
    return [
        (options[parameter.name], mark)
        for parameter in flat
        for mark in typing.get_args(parameter.annotation)
        if isinstance(mark, kind) and options[parameter.name] is not None
    ]
