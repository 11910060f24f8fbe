"""A fitted model over one input, a chunk of records at a time."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gchgnn.errors import CountWarning, DataWarning, ExampleWarning
from gchgnn.graphs import GraphCollection
from gchgnn.io import tables
from gchgnn.io.read import open_graphs

# A multiple of the encoder's and the predictor's own batches, so that even rounding is as for the whole input.
CHUNK = 1 << 15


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
    with tables.appending(out, as_json) as append:
        for part in answer(estimator, query, source):
            append(part)


def answer(estimator: Any, query: Query, source: object) -> Iterator[tables.Part]:
    """The table of `predict` or `embed` in parts. Warnings that sum up the graphs follow the last part."""
    hints, threads = estimator.model_.reading, estimator.threads
    summing: list[Warning] = []
    shown: set[str] = set()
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
            for warning in (each.message for each in own):
                if isinstance(warning, CountWarning | ExampleWarning):
                    summing.append(warning)
                elif str(warning) not in shown:
                    shown.add(str(warning))
                    warnings.warn(warning, stacklevel=2)
            yield tables.Part(columns, {"id": graphs.ids} | known | classes)
    for warning in _merged(summing, len(records)):
        warnings.warn(warning, stacklevel=2)


def _columns(estimator: Any, query: Query, graphs: GraphCollection) -> tuple[tables.Columns, tables.Columns]:
    """The rows, and what each column of predicted classes may hold."""
    if query.embed:
        return tables.vector_columns(graphs.ids, estimator.transform(graphs), graphs.error_texts()), {}
    columns = estimator.predict_table(graphs, **query.deciding)
    decisions = (name for name in columns if name.startswith("prediction"))
    heads = zip(decisions, estimator.model_.predictor.heads, strict=True)
    return columns, {name: head.classes for name, head in heads if head.classes is not None}


def _merged(caught: list[Warning], total: int) -> Iterator[Warning]:
    """Each warning once: with the chunks' counts added up, and with the example that the whole input would give."""
    examples, counts = defaultdict(list), defaultdict(list)
    for warning in caught:
        if isinstance(warning, ExampleWarning):
            examples[warning.args[0]].append(warning.args[1])
        else:
            counts[warning.args[2]].append(warning.args)
    yield from (ExampleWarning(finding, min(found)) for finding, found in examples.items())
    for noun in sorted(counts, reverse=True):  # records are read before graphs are predicted
        yield CountWarning(sum(count for count, *_ in counts[noun]), total, noun, counts[noun][0][-1])
