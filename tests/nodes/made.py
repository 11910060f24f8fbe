"""Generated graphs whose classes are known."""

import numpy as np
import scipy.sparse as sp


def communities(count=150, classes=3, seed=0):
    """Edges, noisy features and labels of nodes that mostly link within their class."""
    rng, y = np.random.default_rng(seed), np.arange(count) % classes
    upper = np.triu(rng.random((count, count)) < np.where(y[:, None] == y, 15, 1) / count, 1)
    features = rng.random((count, 30)) < np.where(np.arange(30) % classes == y[:, None], 0.3, 0.1)
    return sp.csr_array((upper | upper.T).astype(np.float32)), features.astype(np.float32), y


def write_shop(folder, seed=0, count=240, separator=","):
    """A customer's label is the flavour of the maker of what they bought. Their city and its country say nothing."""
    rng = np.random.default_rng(seed)
    nodes, edges = [["id", "type", "flavour", "age", "label"]], [["source", "target"]]
    for kind, parent, size in ("maker", "product", 20), ("country", "city", 20):
        nodes += [[f"{kind}{i}", kind, ["sweet", "sour"][i % 2], "", ""] for i in range(size)]
        nodes += [[f"{parent}{i}", parent, "none", "", ""] for i in range(120)]
        edges += [[f"{parent}{i}", f"{kind}{i % size}"] for i in range(120)]
    for i, (product, city) in enumerate(rng.integers(120, size=(count, 2))):
        nodes.append([f"c{i}", "customer", "", str(rng.integers(18, 90)), ["honey", "lemon"][product % 2] * (i < 200)])
        edges += [[f"c{i}", f"product{product}"], [f"c{i}", f"city{city}"]]
    folder.mkdir(exist_ok=True)
    for name, rows in ("nodes", nodes), ("edges", edges):
        (folder / f"{name}.csv").write_text("".join(separator.join(row) + "\n" for row in rows))
    return folder
