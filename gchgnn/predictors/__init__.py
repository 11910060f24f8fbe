"""From the features of graphs to their classes."""
