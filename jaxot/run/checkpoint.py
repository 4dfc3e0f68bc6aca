"""Finished targets on disk, so that a long run can resume."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, write_whole

FORMAT, VERSION = "jaxot checkpoint", 1


class Checkpoint:
    """A folder with `run.json`, which says what is computed, and one JSON file for each target."""

    def __init__(self, folder: PathLike, run: dict[str, Any]) -> None:
        self._folder, run = Path(folder), json.loads(json.dumps(run))
        header = self._folder / "run.json"
        if not header.exists():
            write_whole(header, json.dumps({"format": FORMAT, "version": VERSION, "run": run}))
        kind, version, stored = self._read(
            header, lambda found: (found["format"], found["version"], dict(found["run"]))
        )
        if (kind, version) != (FORMAT, VERSION):
            raise JaxotError(f"{folder} is no checkpoint that this version of jaxot can read.")
        if differing := [name for name in run if stored.get(name) != run[name]]:
            raise JaxotError(
                f"The checkpoint {folder} is from a run with another {', '.join(differing)}. "
                "Repeat that run's system and options, or name a new folder."
            )

    def get(self, key: str, interpret: Callable[[Any], Any]) -> Any:
        path = self._folder / f"{key}.json"
        return self._read(path, interpret) if path.exists() else None

    def put(self, key: str, content: dict[str, Any]) -> None:
        write_whole(self._folder / f"{key}.json", json.dumps(content))

    def _read(self, path: Path, interpret: Callable[[Any], Any]) -> Any:
        try:
            return interpret(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError):
            raise JaxotError(
                f"The checkpoint's file {path} cannot be read. Delete it to redo it."
            ) from None
