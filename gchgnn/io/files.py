"""Files in a folder or a zip, seen alike."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from gchgnn.errors import InputError

# RuntimeError is zipfile's word for a password or an unknown compression.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)
_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_FOLDER_LEVELS = 4  # enough for root/NAME/raw/, without walking a whole disk when given the wrong folder


@dataclass(frozen=True)
class File:
    """A file that is read on demand, and the path by which messages name it."""

    path: PurePosixPath
    load: Callable[[], bytes]

    @classmethod
    def on_disk(cls, path: Path) -> "File":
        return cls(PurePosixPath(path.as_posix()), path.read_bytes)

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

    def read(self) -> bytes:
        """The content, decompressed if the name says so."""
        try:
            data = self.load()
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}.") from None
        except ZIP_ERRORS as error:
            raise self.error(f"the zip is damaged or cannot be unpacked ({error}).") from None
        packing = self.path.suffix.lower()
        try:
            return _DECOMPRESS[packing](data) if packing in _DECOMPRESS else data
        except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
            raise self.error(f"not a {packing} file, or one that is damaged or cut short ({error}).") from None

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
            File(path.as_posix() / name, partial(archive.read, member))
            for name, member in members.items()
            if not _is_junk(name.parts) and not member.filename.endswith(("/", "\\"))
        ]


def _is_junk(parts: tuple[str, ...]) -> bool:
    return any(part == "__MACOSX" or part.startswith(".") for part in parts)
