"""The choice of a reader."""

import os
import re
from pathlib import Path

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection
from gchgnn.io.download import download_tu
from gchgnn.io.tu import read_tu


def read_graphs(source: str | os.PathLike[str]) -> GraphCollection:
    """Read a TU data set from a folder or a zip, or download the public one of a name such as "MUTAG"."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or the name of a data set, not {type(source).__name__}.")
    text = os.path.expanduser(source)
    if os.path.exists(text):
        return read_tu(Path(text))
    if re.fullmatch(r"[\w-]+", text, re.ASCII):
        return read_tu(download_tu(text))
    raise InputError(f"{text or repr(text)}: no such file or folder.")
