"""Why a graph got its prediction: the subgraphs behind it, and the training graphs nearest to it."""
