"""Finished work on disk, so that a long run can resume.

A checkpoint is a folder. `run.json` names the run, so that a mistyped option is noticed at once.
Nothing rests on that: each answer is a file that holds its own question, and a checksum of both.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, check_writable, write_whole

FORMAT, VERSION = "jaxot checkpoint", 2


class Checkpoint:
    def __init__(self, folder: PathLike, run: dict[str, Any]) -> None:
        self._folder, self._run = Path(folder), json.loads(json.dumps(run))
        header = self._folder / "run.json"
        if not header.exists():
            write_whole(header, json.dumps({"format": FORMAT, "version": VERSION, "run": run}))
        with reading(header):
            found = json.loads(header.read_bytes())
            kind, self.version, stored = found["format"], found["version"], dict(found["run"])
        if kind != FORMAT or self.version not in range(1, VERSION + 1):
            raise JaxotError(f"{folder} is no checkpoint that this version of jaxot can read.")
        if differing := [name for name in run if stored.get(name) != self._run[name]]:
            raise JaxotError(
                f"The checkpoint {folder} is from a run with another {', '.join(differing)}. "
                "Repeat that run's system and options, or name a new folder."
            )

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def check_writable(self) -> None:
        check_writable(self.path("run"))

    def get(self, part: dict[str, Any]) -> Any:
        """The answer for this part of the run, or None."""
        question = self._run | part
        if not (path := self.path(digest(question))).exists():
            return None
        with reading(path):
            found = json.loads(path.read_bytes())
            if found["checksum"] != digest([question, found["answer"]]):
                raise ValueError("checksum")
            return found["answer"]

    def put(self, part: dict[str, Any], answer: Any) -> None:
        question = self._run | part
        content = {"question": question, "answer": answer, "checksum": digest([question, answer])}
        write_whole(self.path(digest(question)), json.dumps(content))


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError):
        raise JaxotError(
            f"The checkpoint's file {path} is damaged, or cannot be read. Delete it to redo it."
        ) from None
