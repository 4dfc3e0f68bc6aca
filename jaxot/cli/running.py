"""What every command does: gather its options, show progress, print and save."""

import dataclasses
import inspect
import json
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import jaxot
from jaxot.base.errors import JaxotError
from jaxot.cli.files import Reads, Writes, check_outputs

Save = Callable[[Path], object]
_JSON = inspect.Parameter(
    "as_json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Option("--json", help="Print JSON instead of tables.")],
)


@dataclass
class Output:
    """What to print as text or as JSON, and how to write each file. A path of None is skipped."""

    text: Callable[[], str]
    content: Callable[[], dict[str, Any]]
    files: Mapping[Path | None, Save] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Any, files: Mapping[Path | None, Save] | None = None) -> "Output":
        return cls(result.text, result.to_dict, files or {})


def exports(result: Any, csv: Path | None, plot: Path | None = None) -> dict[Path | None, Save]:
    return {csv: result.to_csv, plot: lambda path: result.plot().save(path)}


def for_typer(command: Callable[..., Output]) -> Callable[..., None]:
    """The command with each group of options laid out flat, which is how Typer reads them."""
    declared = inspect.signature(command).parameters.values()
    flat = [*_flattened(declared), _JSON]

    def run(**options: Any) -> None:
        check_outputs(
            (str(value) for value, _ in _marked(flat, options, Reads)),
            _marked(flat, options, Writes),
        )
        with jaxot.show_progress():
            output = command(**{each.name: _gathered(each, options) for each in declared})
            if options["as_json"]:
                shown = json.dumps(output.content(), ensure_ascii=False, allow_nan=False)
            else:
                shown = output.text()
        _deliver(shown, output.files)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(flat)
    return run


def _deliver(shown: str, files: Mapping[Path | None, Save]) -> None:
    """What cannot be written costs nothing else. Its error is raised at the end."""
    failures = []
    try:
        print(shown, flush=True)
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


def _flattened(declared: typing.Iterable[inspect.Parameter]) -> Iterator[inspect.Parameter]:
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
