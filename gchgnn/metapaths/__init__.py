"""Metapaths graph – supernode – graph: each graph's neighbours and positives."""
