"""Pictures that travel inside the page."""

import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bd1f", "#222222")
GREY = "#b4bcc6"

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, and has fonts for scripts that matplotlib lacks
    "svg.hashsalt": "gchgnn",  # the same study gives the same bytes
    "text.parse_math": False,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), "#4a5563"),
}


@dataclass(frozen=True)
class Image:
    svg: str
    alt: str
    caption: str = ""
    legend: tuple[tuple[str, str], ...] = ()  # colour and text

    @property
    def uri(self) -> str:
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()


@contextmanager
def canvas(width: float = 4.8, height: float = 3.6) -> Iterator[Axes]:
    """Axes in the report's style, whatever the caller's own settings of matplotlib."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained").add_subplot()


def svg_of(axes: Axes) -> str:
    assert isinstance(axes.figure, Figure)
    text = StringIO()
    axes.figure.savefig(text, format="svg", dpi=200, metadata={"Date": None})
    return text.getvalue()
