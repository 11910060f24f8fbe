"""The text format of gSpan (Yan and Han 2002): "t # ID [LABEL]", "v NODE LABEL" and "e NODE NODE LABEL"."""

from gchgnn.graphs.records import Record
from gchgnn.io.files import File
from gchgnn.io.text import data_lines, written_ids

_Rows = list[tuple[int, list[str]]]  # each after its line number


def read_gspan(file: File) -> list[Record]:
    graphs: list[tuple[list[str], _Rows]] = []
    for number, line in data_lines(file):
        kind, *words = line.split()
        if kind == "t":
            graphs.append(([word for word in words if word != "#"], []))
        elif graphs and len(words) >= {"v": 1, "e": 2, "u": 2}.get(kind, len(words) + 1):
            graphs[-1][1].append((number, [kind, *words]))
        else:
            expected = "'t # ID', 'v NODE LABEL' or 'e NODE NODE LABEL'" if graphs else "'t # ID'"
            raise file.error(f"expected {expected}, but found {line[:60]!r}.", number)
    return [_record(file, title, rows) for title, rows in graphs if rows or title != ["-1"]]  # -1 marks the end


def _record(file: File, title: list[str], rows: _Rows) -> Record:
    labels: dict[str, str] = {}
    for number, (kind, node, *label) in rows:
        if kind == "v":
            if node in labels:
                raise file.error(f"node {node} is listed twice in one graph.", number)
            labels[node] = " ".join(label)
    place = {node: index for index, node in enumerate(labels)}
    edges = [(number, words[1:]) for number, words in rows if words[0] != "v"]
    for number, words in edges:
        if unknown := [node for node in words[:2] if node not in place]:
            raise file.error(f"the edge names node {unknown[0]}, which has no 'v' line in this graph.", number)
    return Record(
        written_ids(labels),
        [(place[words[0]], place[words[1]]) for _, words in edges],
        {"label": list(labels.values())},
        {"label": [" ".join(words[2:]) for _, words in edges]},
        {"label": title[1]} if len(title) == 2 else {},  # "t # 0 * 12" gives a pattern's support instead
        written_ids(title[:1])[0] if title else None,
        label_is="label",
    )
