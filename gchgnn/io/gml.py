"""The Graph Modelling Language."""

import re
from dataclasses import replace

from gchgnn.graphs.networkx import import_networkx, networkx_record
from gchgnn.graphs.records import Record
from gchgnn.io.files import File
from gchgnn.io.text import parsing, read_lines

_OPENING = re.compile(r'^(?:[^#"\n]|"[^"\n]*")*?\bgraph\s*\[', re.MULTILINE)


def read_gml(file: File) -> list[Record]:
    networkx = import_networkx()
    # networkx refuses a repeated edge outside a multigraph, and a repeated label if labels name the nodes.
    text = _OPENING.sub(r"\g<0> multigraph 1 ", "\n".join(read_lines(file)), count=1)
    with parsing(file, "GML"):
        return [replace(networkx_record(networkx.parse_gml(text, label=None)), label_is="name or label")]
