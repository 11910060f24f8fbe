"""Finding the files of one TU data set."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gchgnn.errors import InputError
from gchgnn.io.files import File, folder_levels, zip_files

_MEMBER = re.compile(r"(.+)_(a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt", re.I)
_REQUIRED = ("A", "graph_indicator")


@dataclass(frozen=True)
class TuFiles:
    name: str
    parts: dict[str, File]  # by the lower-case ending of their names: "a", "node_labels", ...


@contextmanager
def open_tu(path: Path) -> Iterator[TuFiles]:
    """The set in a folder or a zip, or the one to which a file belongs."""
    if path.is_dir():
        yield _only_set(path, folder_levels(path))
    elif _prefix(File.on_disk(path)):
        yield _only_set(path, [_siblings(path)])
    elif path.suffix.lower() in (".zip", ""):
        with zip_files(path) as files:
            yield _only_set(path, [files])
    else:
        raise InputError(f"{path}: not a TU data set, which is a folder, a zip or its NAME_A.txt.")


def holds_tu(files: list[File]) -> bool:
    """Whether a set is there, whole or not. "plan_a.txt" may as well be an edge list, unlike a lone "NAME_A.txt"."""
    lone = len(files) == 1 and files[0].plain_name.endswith("_A.txt")
    return lone or any("graph_indicator" in found.parts or {"a"} < found.parts.keys() for found in _group(files))


def belongs_to_tu(path: Path) -> bool:
    return bool(_prefix(File.on_disk(path))) and holds_tu(_siblings(path))


def _siblings(path: Path) -> list[File]:
    prefix = _prefix(File.on_disk(path))
    return [file for file in next(folder_levels(path.parent)) if _prefix(file) == prefix]


def _prefix(file: File) -> str | None:
    match = _MEMBER.fullmatch(file.plain_name)
    return match[1].lower() if match else None


def _only_set(path: Path, levels: Iterable[list[File]]) -> TuFiles:
    incomplete: list[TuFiles] = []
    for files in levels:
        sets = _group(files)
        whole = [found for found in sets if all(part.lower() in found.parts for part in _REQUIRED)]
        if len(whole) == 1:
            return whole[0]
        if whole:
            names = ", ".join(str(found.parts["a"].path.relative_to(path.as_posix())) for found in whole[:5])
            fix = "Name the _A.txt file of one" if path.is_dir() else "Unpack it and name one _A.txt file"
            raise InputError(f"{path}: holds {len(whole)} data sets, among them {names}. {fix}.")
        incomplete += sets
    if not incomplete:
        raise InputError(f"{path}: holds no TU data set, which is NAME_A.txt with NAME_graph_indicator.txt.")
    found = max(incomplete, key=lambda found: len(found.parts))
    missing = " and no ".join(f"{found.name}_{part}.txt" for part in _REQUIRED if part.lower() not in found.parts)
    raise InputError(f"{path}: there is no {missing}, which a TU data set needs.")


def _group(files: list[File]) -> list[TuFiles]:
    sets: dict[tuple[PurePosixPath, str], TuFiles] = {}
    for file in files:
        if match := _MEMBER.fullmatch(file.plain_name):
            name, part = match[1], match[2].lower()
            parts = sets.setdefault((file.path.parent, name.lower()), TuFiles(name, {})).parts
            if part in parts:
                raise file.error(
                    f"{parts[part].path.name} differs from it only in letter case or compression. Keep one."
                )
            parts[part] = file
    return list(sets.values())
