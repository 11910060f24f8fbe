"""A fitted model over one input, a chunk of records at a time."""

import re
import warnings
from ast import literal_eval
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gchgnn.errors import DataWarning
from gchgnn.graphs import GraphCollection
from gchgnn.io import tables
from gchgnn.io.read import open_graphs

# A multiple of the encoder's and the predictor's own batches, so that even rounding is as for the whole input.
CHUNK = 1 << 15

# The estimators' warnings whose text depends on the chunk, in the order in which they are given.
_UNSEEN = re.compile(r"(The covariate .* has values that training did not see, such as )(.*)\.")
_COUNTING = [re.compile(rf"([\d,]+) of [\d,]+ ({noun} .*)", re.S) for noun in ("records", "graphs")]


@dataclass(frozen=True)
class Query:
    """What is asked of a model for each graph, and how the graphs are read."""

    embed: bool
    reading: dict[str, Any] = field(default_factory=dict)  # options of `read_graphs`
    deciding: dict[str, Any] = field(default_factory=dict)  # options of `predict_table`

    def check_output(self, out: Path | None) -> None:
        tables.check_output(out, (".npy",) * self.embed + tables.TABLE_SUFFIXES)


def apply_to_file(estimator: Any, query: Query, source: object, out: Path | None, as_json: bool = False) -> None:
    """Write the rows to `out`. They are printed as JSON if `as_json`, and otherwise as CSV if there is no `out`."""
    query.check_output(out)
    with tables.appending(out, as_json) as append:
        for part in answer(estimator, query, source):
            append(part)


def answer(estimator: Any, query: Query, source: object) -> Iterator[tables.Part]:
    """The table of `predict` or `embed` in parts. Warnings about the graphs follow the last, as for the whole input."""
    hints, threads = estimator.model_.reading, estimator.threads
    caught: list[warnings.WarningMessage] = []
    with open_graphs(source, hints=hints, threads=threads, **query.reading) as records:
        if isinstance(records, GraphCollection):
            sliced = (records[start : start + CHUNK] for start in range(0, len(records), CHUNK))
            chunks, known = iter([records]) if len(records) <= CHUNK else sliced, {"id": records.ids}
        else:
            chunks, known = records.chunks(CHUNK, threads), {}
        for graphs in chunks:
            with warnings.catch_warnings(record=True) as own:
                warnings.simplefilter("always", DataWarning)
                columns, classes = _columns(estimator, query, graphs)
            caught += own
            yield tables.Part(columns, {"id": graphs.ids} | known | classes)
    for message, category in _merged(caught, len(records)):
        warnings.warn(message, category, stacklevel=2)


def _columns(estimator: Any, query: Query, graphs: GraphCollection) -> tuple[tables.Columns, tables.Columns]:
    """The rows, and what each column of predicted classes may hold."""
    if query.embed:
        return tables.vector_columns(graphs.ids, estimator.transform(graphs), graphs.error_texts()), {}
    columns = estimator.predict_table(graphs, **query.deciding)
    decisions = (name for name in columns if name.startswith("prediction"))
    heads = zip(decisions, estimator.model_.predictor.heads, strict=True)
    return columns, {name: head.classes for name, head in heads if head.classes is not None}


def _merged(caught: list[warnings.WarningMessage], total: int) -> Iterator[tuple[str, type[Warning]]]:
    """Each warning once: with the chunks' counts added up, and with the example that the whole input would give."""
    unseen: dict[str, list[str]] = {}
    counted: dict[re.Pattern[str], list[re.Match[str]]] = {pattern: [] for pattern in _COUNTING}
    others: dict[tuple[str, type[Warning]], None] = {}
    for each in caught:
        text = str(each.message)
        if match := _UNSEEN.fullmatch(text):
            unseen.setdefault(match[1], []).append(literal_eval(match[2]))
        elif match := next(filter(None, (pattern.fullmatch(text) for pattern in _COUNTING)), None):
            counted[match.re].append(match)
        else:
            others[text, each.category] = None
    yield from others
    for start, examples in unseen.items():
        yield f"{start}{min(examples)!r}.", DataWarning
    for matches in filter(None, counted.values()):
        count = sum(int(match[1].replace(",", "")) for match in matches)
        yield f"{count:,} of {total:,} {matches[0][2]}", DataWarning
