"""The text format of DGCNN (Zhang et al. 2018).

After the number of graphs, each has a line "NODES LABEL", and one for each node:
"LABEL DEGREE NEIGHBOURS [ATTRIBUTES]".
"""

from gchgnn.graphs.records import Record
from gchgnn.io.files import File
from gchgnn.io.text import data_lines


def read_dgcnn(file: File) -> list[Record]:
    lines = data_lines(file)
    if not lines:
        return []
    count = _count(file, *lines[0], "the number of graphs")
    records: list[Record] = []
    at = 1
    while at < len(lines):
        number, line = lines[at]
        first, *label = line.split()
        if len(label) > 1 or len(records) == count:
            expected = "'NODES LABEL'" if len(records) < count else f"the end after {count} graphs"
            raise file.error(f"expected {expected}, but found {line[:60]!r}.", number)
        size = _count(file, number, first, "a number of nodes")
        at += 1 + size
        if at > len(lines):
            raise file.error(f"the graph has {size} nodes, but the file ends {at - len(lines)} lines too soon.", number)
        records.append(_record(file, lines[at - size : at], label))
    if len(records) < count:
        raise file.error(f"{count} graphs are declared, but the file ends after {len(records)}.", lines[0][0])
    return records


def _record(file: File, lines: list[tuple[int, str]], label: list[str]) -> Record:
    tags, edges = [], []
    attributes: list[list[float]] = []
    for node, (number, line) in enumerate(lines):
        tag, *words = line.split()
        degree = _count(file, number, words.pop(0) if words else "", "a number of neighbours")
        if len(words) < degree:
            raise file.error(f"{degree} neighbours are declared, but {len(words)} follow.", number)
        for word in words[:degree]:
            if (neighbour := _count(file, number, word, "a node number")) >= len(lines):
                raise file.error(f"node {word} is out of range: the graph has {len(lines)}, numbered from 0.", number)
            edges.append((node, neighbour))
        try:
            attributes.append(list(map(float, words[degree:])))
        except ValueError as error:
            raise file.error(f"an attribute is not a number ({error}).", number) from None
        if len(attributes[-1]) != len(attributes[0]):
            cause = f"{len(attributes[-1])} attributes, where the graph's first node has {len(attributes[0])}."
            raise file.error(cause, number)
        tags.append(tag)
    return Record(
        range(len(lines)),
        edges,
        {"label": tags, "attributes": attributes} if any(attributes) else {"label": tags},
        graph_data={"label": label[0]} if label else {},
        label_is="label",
    )


def _count(file: File, number: int, word: str, what: str) -> int:
    if not (word.isdecimal() and len(word) < 20):
        raise file.error(f"expected {what}, but found {word[:60]!r}.", number)
    return int(word)
