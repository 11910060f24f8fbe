"""A study as one self-contained HTML page. Its libraries are optional, so they are imported only to write it."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gchgnn.errors import InputError
from gchgnn.io.tables import check_output, replacing

if TYPE_CHECKING:
    from gchgnn.study import Study

__all__ = ["check_report", "write_report"]


def check_report(path: Path) -> None:
    """Refuse, before the training, a report that could not be written."""
    check_output(path, (".html", ".htm"))
    if missing := [name for name in ("matplotlib", "jinja2", "networkx") if find_spec(name) is None]:
        raise InputError(f'The report needs {" and ".join(missing)}. Install with: pip install ".[report]"')


def write_report(study: "Study", path: Path) -> None:
    check_report(path)
    from gchgnn.report.page import render

    page = render(study)
    with replacing(path) as partial:
        partial.write_text(page, "utf-8", "replace")  # a file's name may hold lone surrogates
