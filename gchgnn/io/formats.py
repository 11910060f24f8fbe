"""The format of a file, by its suffix or its first lines."""

import re

from gchgnn.io.files import File

FORMATS = ("tu", "smiles", "smi", "sdf", "edges", "graphml", "gml", "edgelist", "json", "gspan", "dgcnn")
NAME_ONE = f"The formats are {', '.join(FORMATS)}. Name one with --format."
TABLE = "table"  # molecules, a table of edges or an edge list, as its columns will show

SUFFIXES = {
    suffix: name
    for name, suffixes in {
        "smi": ".smi .smiles .ism .cxsmiles",
        "sdf": ".sdf .sd .mol",
        "graphml": ".graphml",
        "gml": ".gml",
        "edgelist": ".edgelist .edges .edge .el .ncol",
        "json": ".json",
        "gspan": ".gspan .lg",
        "dgcnn": ".dgcnn",
        TABLE: ".csv .tsv .tab .xlsx .xlsm .xls .ods .parquet .pq",
    }.items()
    for suffix in suffixes.split()
}
VAGUE_SUFFIXES = ("", ".txt", ".dat", ".data", ".xml")

_HEAD = 1 << 16  # bytes
_CONTENTS = {  # of the stripped lines that are neither empty nor comments
    "graphml": r"(?s)<.*?\bgraphml\b",
    "json": r'\{\s*["}]|\[\s*[{\]]',
    "gspan": r"t\s+#|t( .*)?\nv \S+",
    "gml": r"(?s).*?\bgraph\s*\[",
    "sdf": r"(?s).*?(V[23]000|M  END)(\n|\Z)",
    "dgcnn": r"\d+\n\d+([ \t]+\S+)?(\n|\Z)",
    TABLE: r"[^<\0][^\0]*\Z|\Z",
}


def format_of(file: File) -> str:
    """One of FORMATS, or TABLE."""
    if file.suffix in SUFFIXES:
        return SUFFIXES[file.suffix]
    if file.suffix in VAGUE_SUFFIXES:
        lines = map(str.strip, file.read(_HEAD).decode("utf-8-sig", "replace").splitlines())
        head = "\n".join(line for line in lines if line and line[0] not in "#%")
        for name, pattern in _CONTENTS.items():
            if re.match(pattern, head):
                return name
    raise file.error(f"not a known format. {NAME_ONE}")
