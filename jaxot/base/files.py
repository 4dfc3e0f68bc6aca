"""Writing files whole or not at all."""

import contextlib
import errno
import os
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from jaxot.base.errors import JaxotError

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` in one step, so a failure leaves what was there."""
    real = Path(os.path.realpath(path))
    partial = real.with_name(f".jaxot-{secrets.token_hex(8)}.partial")
    try:
        if Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb") as file:  # A pipe or a device must not be replaced.
                yield file
            return
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                if real.exists():
                    partial.chmod(real.stat().st_mode)
                yield file
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise JaxotError(f"Cannot write {path}: {error.strerror}.") from None


def check_writable(path: PathLike) -> None:
    """Refuse now what `replacing` would refuse later, as far as that can be told."""
    real = Path(os.path.realpath(path))
    try:
        if real.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not Path(path).exists() or Path(path).is_file():
            tempfile.TemporaryFile(dir=next(each for each in real.parents if each.exists())).close()
    except OSError as error:
        raise JaxotError(f"Cannot write {path}: {error.strerror}.") from None


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write text as UTF-8, or bytes, whole or not at all."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def file_and_part(path: PathLike) -> tuple[Path, str | None]:
    """`book.xlsx#Sheet` as the file and what follows it. Either may hold a `#` of its own."""
    path = Path(path)
    for end in reversed(range(1, len(path.name) + 1)):
        if path.name[end : end + 1] in ("", "#") and os.path.exists(path.parent / path.name[:end]):  # noqa: PTH110 (never raises)
            return path.parent / path.name[:end], path.name[end + 1 :] or None
    return path, None


def private_folder() -> Path:
    """jaxot's folder in the user's cache, which others cannot open."""
    import platformdirs

    folder = platformdirs.user_cache_path("jaxot", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder
