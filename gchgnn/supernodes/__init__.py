"""From graphs to the heterogeneous graph: subgraph types, their supernodes, and the links B_k."""
