"""Files in a folder or a zip, seen alike."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from gchgnn.errors import InputError

# RuntimeError is zipfile's word for a password or an unknown compression.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)
_DECOMPRESS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FOLDER_LEVELS = 4  # enough for root/NAME/raw/, without walking a whole disk when given the wrong folder


@dataclass(frozen=True)
class File:
    """A file that is read on demand, and the path by which messages name it."""

    path: PurePosixPath
    stream: Callable[[], IO[bytes]]  # a new one from the start, at each call

    @classmethod
    def on_disk(cls, path: Path) -> "File":
        held = cache(path.read_bytes)  # a pipe can be read only once
        return cls(PurePosixPath(path.as_posix()), lambda: path.open("rb") if path.is_file() else io.BytesIO(held()))

    @property
    def plain_name(self) -> str:
        """The name without a suffix of compression."""
        return self.path.stem if self.path.suffix.lower() in _DECOMPRESS else self.path.name

    @property
    def suffix(self) -> str:
        """ ".csv" for "Mine.CSV.gz"."""
        return PurePosixPath(self.plain_name).suffix.lower()

    @property
    def stem(self) -> str:
        """ "Mine" for "Mine.CSV.gz"."""
        return PurePosixPath(self.plain_name).stem

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content as a stream, decompressed if the name says so."""
        packing = self.path.suffix.lower()
        with ExitStack() as stack:
            unpacking = False
            try:
                stream = stack.enter_context(self.stream())
                if unpacking := packing in _DECOMPRESS:
                    stream = stack.enter_context(_DECOMPRESS[packing](stream))
                yield stream
            except (OSError, lzma.LZMAError, *ZIP_ERRORS) as error:
                if unpacking:
                    raise self.error(f"not a {packing} file, or one that is damaged or cut short ({error}).") from None
                if isinstance(error, OSError):
                    raise self.error(f"cannot be read: {error.strerror or error}.") from None
                raise self.error(f"the zip is damaged or cannot be unpacked ({error}).") from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}" if line else f"{self.path}: {cause}")


def folder_levels(folder: Path) -> Iterator[list[File]]:
    """The files in a folder, then those one level down, and so on."""
    for depth in range(1, _FOLDER_LEVELS + 1):
        paths = sorted(path for path in folder.glob("/".join("*" * depth)) if not path.is_dir())
        yield [File.on_disk(path) for path in paths if not _is_junk(path.relative_to(folder).parts)]


@contextmanager
def zip_files(path: Path) -> Iterator[list[File]]:
    """The members of a zip, which can be read while the context lasts."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None
    except ZIP_ERRORS:
        raise InputError(f"{path}: not a zip file, or one that is damaged or cut short.") from None
    with archive:
        members = {
            PurePosixPath(member.filename.replace("\\", "/").lstrip("/")): member for member in archive.infolist()
        }
        yield [
            File(path.as_posix() / name, partial(archive.open, member))
            for name, member in members.items()
            if not _is_junk(name.parts) and not member.filename.endswith(("/", "\\"))
        ]


def _is_junk(parts: tuple[str, ...]) -> bool:
    return any(part == "__MACOSX" or part.startswith(".") for part in parts)
