"""Opens text files, compressed or not, and replaces them whole or not at all."""

import bz2
import gzip
import lzma
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.open, compresslevel=6),  # The default, 9, is far slower and barely smaller.
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


class FormatError(ValueError):
    """A file that is not what its format says."""


def format_error(path: FilePath, line: int | None, cause: str) -> FormatError:
    place = "" if line is None else f", line {line}"
    return FormatError(f"{os.fspath(path)}{place}: {cause}")


def _open(path: FilePath, mode: str, **options: str) -> IO[str]:
    return _OPENERS.get(Path(path).suffix.lower(), open)(path, mode, **options)


@contextmanager
def reading(path: FilePath) -> Iterator[IO[str]]:
    """Bytes that are not UTF-8 become U+FFFD, which passes in a comment and nowhere else."""
    with _open(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        try:
            yield file
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise format_error(path, None, f"cannot be read: {error}") from error


@contextmanager
def writing(path: FilePath) -> Iterator[IO[str]]:
    """The file appears under its name only if the block ends without an exception."""
    with _draft_of(Path(path)) as draft, _open(draft, "wt", encoding="utf-8", newline="\n") as file:
        yield file


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        yield path  # Scripts write to /dev/stdout, /dev/null and pipes, which a rename would ruin.
        return
    target = path.resolve()
    try:
        folder = TemporaryDirectory(prefix=".svmcore-", dir=target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    with folder:
        draft = Path(folder.name, path.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
