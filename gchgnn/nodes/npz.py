"""A `NodeGraph` from NumPy's archive of arrays."""

import io

import numpy as np
import scipy.sparse as sp

from gchgnn.graphs.labels import as_labels
from gchgnn.io.files import ZIP_ERRORS, File
from gchgnn.nodes.graph import UNNAMED, NodeGraph, relations_of, split_of, unknown_if_negative

_PARTS = {"train": "train_idx", "valid": "val_idx", "test": "test_idx"}


def read_npz(file: File, target_type: str | None) -> NodeGraph:
    content = io.BytesIO(file.read())
    try:
        arrays = dict(np.lib.npyio.NpzFile(content))
    except (ValueError, *ZIP_ERRORS) as error:
        raise file.error(f"not an .npz file of plain arrays, or one that is damaged ({error}).") from None

    def array(key: str) -> np.ndarray:
        if key not in arrays:
            raise file.error(f"there is no array {key!r}. Its arrays are {', '.join(arrays) or 'none'}.")
        return arrays[key]

    parts, shape = (array("x_data"), array("x_indices"), array("x_indptr")), array("x_shape")
    try:
        features = sp.csr_array(parts, shape=tuple(shape), dtype=np.float32)
        features.check_format()
    except (TypeError, ValueError) as error:
        raise file.error(f"x_data, x_indices, x_indptr and x_shape are no CSR matrix ({error}).") from None
    count, place = features.shape[0], str(file.path)
    if "relations" in arrays:
        types, counts = tuple(map(str, array("node_types").ravel())), array("node_counts").ravel()
        if len(counts) != len(types) or counts.dtype.kind not in "iu" or counts.sum() != count or counts.min() < 0:
            raise file.error(f"node_counts must have a count for each of node_types, and add up to {count:,}.")
        if not np.array_equal(arrays.get("node_offsets", counts.cumsum() - counts), counts.cumsum() - counts):
            raise file.error("node_offsets must number the nodes type after type, in the order of node_types.")
        edges = [(str(name), array(f"edges_{name}"), None) for name in array("relations").ravel()]
        target_type = target_type or str(array("target_type").ravel()[0])
    else:
        types, counts, edges = ("node",), np.array([count]), [(UNNAMED, array("edges"), None)]
    if (target_type := target_type or types[0]) not in types:
        raise file.error(f"there is no node type {target_type!r}. The types are {', '.join(types)}.")
    if (y := arrays.get("y", np.full(count, -1))).shape != (count,):
        raise file.error(f"y has the shape {y.shape}, and there are {count:,} nodes.")
    type_of = np.repeat(np.arange(len(types)), counts)
    targets = np.flatnonzero(type_of == types.index(target_type))
    return NodeGraph(
        types,
        tuple(counts.tolist()),
        relations_of(edges, type_of, types, place),
        features,
        target_type,
        targets,
        targets,
        as_labels(unknown_if_negative(y[targets])),
        split_of({part: arrays.get(key) for part, key in _PARTS.items()}, count, place)[targets],
        name=place,
    )
